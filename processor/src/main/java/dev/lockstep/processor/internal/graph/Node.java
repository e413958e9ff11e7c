package dev.lockstep.processor.internal.graph;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One operation and the tensor that it gives. A {@link Graph} makes each node only once. */
public final class Node {
  /** Inputs come before their users. */
  public static final Comparator<Node> ORDER = Comparator.comparingInt(node -> node.id);

  private final int id;
  private final Op op;
  private final List<Node> inputs;
  private final Shape shape;
  private final String field;

  Node(int id, Op op, List<Node> inputs, Shape shape, String field) {
    this.id = id;
    this.op = op;
    this.inputs = List.copyOf(inputs);
    this.shape = shape;
    this.field = field;
  }

  /** The roots and all that they depend on, in {@link #ORDER}. */
  public static List<Node> reachableFrom(Collection<Node> roots) {
    Set<Node> seen = new HashSet<>(roots);
    Deque<Node> pending = new ArrayDeque<>(seen);
    while (!pending.isEmpty()) {
      pending.pop().inputs.stream().filter(seen::add).forEach(pending::push);
    }
    return seen.stream().sorted(ORDER).toList();
  }

  public Op op() {
    return op;
  }

  public List<Node> inputs() {
    return inputs;
  }

  public Node input(int index) {
    return inputs.get(index);
  }

  public Shape shape() {
    return shape;
  }

  /** The path of the user's field that this comes from, such as {@code encoder.mean}. */
  public String field() {
    return field;
  }

  /** The node whose elements these are, behind any reshapes. */
  public Node source() {
    return op instanceof Op.Reshape ? input(0).source() : this;
  }

  public boolean applies(Elementwise function) {
    return op instanceof Op.Apply apply && apply.function() == function;
  }

  @Override
  public String toString() {
    return field + "#" + id + " " + op + shape;
  }
}
