package dev.lockstep.processor.internal.lowering;

import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Operator;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.model.Model;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a model's layers, losses and metrics have added to it so far, beside their nodes. */
public final class Parts {
  public final Graph graph = new Graph();
  public final Requirements requirements = new Requirements();
  public final List<Model.Weight> weights = new ArrayList<>();
  public final List<Model.MovingUpdate> updates = new ArrayList<>();
  public final List<Node> penalties = new ArrayList<>();

  private final Map<Node, Quantity> classes = new HashMap<>();
  private final Set<Node> probabilities = new HashSet<>();
  private int streams;

  /** A number that keeps one random draw apart from all others of the model. */
  public int nextStream() {
    return streams++;
  }

  /** Notes that values are class indices, so that the data is held to the smallest count. */
  public void indexes(Node values, Size count) {
    classes.merge(
        values.source(),
        count.toQuantity(),
        (a, b) -> a.equals(b) ? a : a.apply(Operator.LESS, b).select(a, b));
  }

  /** Notes that values are the targets of a cross-entropy. */
  public void holdsProbabilities(Node values) {
    probabilities.add(values.source());
  }

  public Model.Port port(String name, Node value, boolean label) {
    return new Model.Port(
        name,
        value,
        label,
        classes.getOrDefault(value, Quantity.of(0)),
        label && probabilities.contains(value));
  }
}
