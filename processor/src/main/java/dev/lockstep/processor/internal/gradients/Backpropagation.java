package dev.lockstep.processor.internal.gradients;

import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Walks a graph backwards, and adds the nodes that compute its gradients. */
public final class Backpropagation {
  private Backpropagation() {}

  /**
   * Differentiates for {@code variables}, and for nothing that does not lead to one. The gradient
   * of a shared tensor covers one replica's rows, and has still to be summed over the replicas.
   *
   * @param seeds the gradient of each node at which the walk starts
   * @param found is told each node and its gradient, as soon as that is complete
   */
  public static void run(
      Graph graph, Map<Node, Node> seeds, Set<Node> variables, BiConsumer<Node, Node> found) {
    List<Node> forward = Node.reachableFrom(seeds.keySet());
    Set<Node> dependent = dependents(forward, variables);
    Map<Node, Node> gradients = new HashMap<>(seeds);
    for (int i = forward.size() - 1; i >= 0; i--) {
      Node node = forward.get(i);
      Node gradient = gradients.get(node);
      if (gradient == null || !dependent.contains(node)) {
        continue;
      }
      found.accept(node, gradient);
      Graph here = graph.at(node.field());
      for (int input = 0; input < node.inputs().size(); input++) {
        if (dependent.contains(node.input(input)) && Rules.flowsTo(node, input)) {
          Node part = new Rules(here, node, gradient).toInput(input);
          gradients.merge(node.input(input), part, here::add);
        }
      }
    }
  }

  private static Set<Node> dependents(List<Node> forward, Set<Node> variables) {
    Set<Node> dependent = new HashSet<>(variables);
    for (Node node : forward) {
      for (int input = 0; input < node.inputs().size(); input++) {
        if (dependent.contains(node.input(input)) && Rules.flowsTo(node, input)) {
          dependent.add(node);
        }
      }
    }
    return dependent;
  }
}
