package dev.lockstep.processor.internal.fusion;

import static dev.lockstep.processor.internal.graph.Elementwise.*;

import dev.lockstep.processor.internal.graph.Elementwise;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Shape;
import dev.lockstep.processor.internal.graph.Size;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides which nodes are anchors: computed once, by one instruction. Every other node is computed
 * again in each kernel that needs it, which is cheaper than a trip through memory.
 */
final class Analysis {
  /** A node with several users is kept from this cost on, in simple operations for each element. */
  private static final int WORTH_KEEPING = 12;

  /** Or when computing it again would read this many tensors. */
  private static final int TOO_MANY_READS = 3;

  /** Bounds the size of a kernel. */
  private static final int LONGEST_CHAIN = 40;

  /** Rows up to this length stay in the cache from their reduction to its use. */
  private static final long LONGEST_ROW = 16_384;

  private static final int COSTLY = 8;
  private static final Set<Elementwise> TRANSCENDENTAL =
      EnumSet.of(EXP, EXPM1, LOG, TANH, SIGMOID, SOFTPLUS, ERF);

  private final Map<Node, Integer> users = new HashMap<>();
  private final Set<Node> uniform = new HashSet<>();
  private final Set<Node> anchors = new HashSet<>();
  private final Map<Node, Op.Variable> homes = new HashMap<>();
  private final Map<Node, Integer> costs = new HashMap<>();
  private final Map<Node, Set<Node>> reads = new HashMap<>();

  Analysis(List<Node> nodes, List<Node> results) {
    results.forEach(result -> anchors.add(tensor(result)));
    for (Node node : nodes) {
      if (!isView(node)) {
        inputs(node).forEach(input -> users.merge(input, 1, Integer::sum));
      }
    }
    nodes.stream().filter(node -> !isView(node)).forEach(this::markNecessary);
    nodes.stream().filter(node -> !isView(node)).forEach(this::markWorthwhile);
  }

  /** The node that holds this one's elements. */
  static Node tensor(Node node) {
    Node tensor = node;
    while (isView(tensor)) {
      tensor = tensor.input(0);
    }
    return tensor;
  }

  static List<Node> inputs(Node node) {
    return node.inputs().stream().map(Analysis::tensor).toList();
  }

  private static boolean isView(Node node) {
    return node.op() instanceof Op.Reshape || node.op() instanceof Op.StopGradient;
  }

  /** Whether it is in memory before the pass starts. */
  static boolean isGiven(Node node) {
    return node.op() instanceof Op.Input || node.op() instanceof Op.Variable;
  }

  /** Whether the device computes it, rather than a fused kernel. */
  static boolean isCall(Node node) {
    Op op = node.op();
    if (op instanceof Op.Reduce reduce) {
      boolean columns = reduce.span().isPerColumn() && reduce.reduction() == Op.Reduction.SUM;
      boolean rows =
          reduce.span().isPerRow() && fitsTile(reduce.span().repeat(), node.input(0).shape());
      return !columns && !rows;
    }
    return op instanceof Op.Product
        || op instanceof Op.Convolution
        || op instanceof Op.Pool
        || op instanceof Op.Winners
        || op instanceof Op.PoolGradient
        || op instanceof Op.Gather
        || op instanceof Op.Warp
        || op instanceof Op.Histogram
        || op instanceof Op.Concat
        || op instanceof Op.Slice
        || op instanceof Op.AllReduce;
  }

  /** A length that is unknown for now is taken to be short if it is a count of channels. */
  static boolean fitsTile(Size row, Shape shape) {
    return row.constant().isPresent()
        ? row.constant().getAsLong() <= LONGEST_ROW
        : row.equals(shape.channels());
  }

  /** Whether all its elements are one number, which a kernel works out before its loops. */
  boolean isUniform(Node node) {
    return uniform.contains(node);
  }

  boolean isAnchor(Node node) {
    return anchors.contains(node) || isGiven(node);
  }

  /** Whether an instruction has to compute it. */
  boolean isTask(Node node) {
    return anchors.contains(node) && !isGiven(node);
  }

  /** The anchors that are computed straight into a variable. */
  Map<Node, Op.Variable> homes() {
    return homes;
  }

  private void markNecessary(Node node) {
    Op op = node.op();
    List<Node> inputs = inputs(node);
    if (isCall(node)) {
      anchors.add(node);
      anchors.addAll(inputs);
    } else if (op instanceof Op.Assign assign) {
      Node value = inputs.get(0);
      boolean direct =
          (isCall(value) || value.op() instanceof Op.Reduce) && users.getOrDefault(value, 0) == 1;
      homes.put(direct ? value : node, assign.variable());
      anchors.add(direct ? value : node);
    } else if (op instanceof Op.Reduce || op instanceof Op.Tally) {
      anchors.add(node);
    } else if (op instanceof Op.Broadcast && !isUniform(inputs.get(0))) {
      anchors.add(inputs.get(0));
      if (inputs.get(0).shape().count().isOne()) {
        uniform.add(node);
      }
    } else if (isScalarArithmetic(op) && uniform.containsAll(inputs)) {
      uniform.add(node);
    }
  }

  private static boolean isScalarArithmetic(Op op) {
    return op instanceof Op.Apply apply
        ? !TRANSCENDENTAL.contains(apply.function())
        : op instanceof Op.Constant || op instanceof Op.StepValue || op instanceof Op.Broadcast;
  }

  private void markWorthwhile(Node node) {
    if (isAnchor(node) || node.op() instanceof Op.Assign) {
      return;
    }
    int cost = ownCost(node);
    Set<Node> tensors = new HashSet<>();
    if (!(node.op() instanceof Op.Broadcast)) {
      for (Node input : inputs(node)) {
        cost += costs.getOrDefault(input, 0);
        tensors.addAll(isAnchor(input) ? Set.of(input) : reads.getOrDefault(input, Set.of()));
      }
    }
    boolean reused = users.getOrDefault(node, 0) > 1;
    boolean keep =
        cost > LONGEST_CHAIN
            || (reused && (cost >= WORTH_KEEPING || tensors.size() >= TOO_MANY_READS));
    if (keep && !isUniform(node)) {
      anchors.add(node);
    } else if (!isUniform(node)) {
      costs.put(node, cost);
      reads.put(node, tensors);
    }
  }

  private static int ownCost(Node node) {
    boolean costly =
        node.op() instanceof Op.Random
            || node.applies(POW)
            || (node.op() instanceof Op.Apply apply && TRANSCENDENTAL.contains(apply.function()));
    return costly ? COSTLY : 1;
  }
}
