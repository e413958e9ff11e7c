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
  public final Resources resources;

  /** How much each class counts in training; empty if all count alike. */
  public final List<Quantity> classWeights = new ArrayList<>();

  private final Map<Node, Quantity> firstClasses = new HashMap<>();
  private boolean weighedClasses;
  private final Map<Node, Quantity> classes = new HashMap<>();
  private final Set<Node> probabilities = new HashSet<>();
  private int streams;

  public Parts(Resources resources) {
    this.resources = resources;
  }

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

  /** Notes that an input of the graph is a label, whose classes the data counts from a number. */
  public void label(Node value, Quantity firstClass) {
    firstClasses.put(value, firstClass);
  }

  /** Whether class weights apply to a loss with this target, which is then noted. */
  public boolean weighsClassesOf(Node target) {
    boolean weighs =
        !classWeights.isEmpty()
            && Node.reachableFrom(List.of(target)).stream().anyMatch(firstClasses::containsKey);
    weighedClasses |= weighs;
    return weighs;
  }

  public boolean hasWeighedClasses() {
    return weighedClasses;
  }

  public boolean holdsClasses(Node value) {
    return classes.containsKey(value) || probabilities.contains(value);
  }

  public Model.Port port(String name, Node value) {
    boolean label = firstClasses.containsKey(value);
    return new Model.Port(
        name,
        value,
        label,
        classes.getOrDefault(value, Quantity.of(0)),
        label && probabilities.contains(value),
        firstClasses.getOrDefault(value, Quantity.of(0)));
  }
}
