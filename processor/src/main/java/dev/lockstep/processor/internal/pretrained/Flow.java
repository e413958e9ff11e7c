package dev.lockstep.processor.internal.pretrained;

import dev.lockstep.processor.internal.graph.Elementwise;
import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A tensor of the file, held by a node whose axes may be in another order. That is how a
 * channels-first network runs channels-last with nothing moved.
 *
 * @param order the file's number for each of the node's axes; the batch, 0, is not among them
 */
record Flow(Node node, List<Integer> order) implements Value {
  static Flow plain(Node node) {
    return new Flow(node, plainOrder(node.shape().rank()));
  }

  /** For a node whose last axis is the file's axis 1. */
  static Flow channelsFirst(Node node) {
    List<Integer> order = new ArrayList<>(plainOrder(node.shape().rank()));
    Collections.rotate(order, -1);
    return new Flow(node, order);
  }

  private static List<Integer> plainOrder(int rank) {
    return IntStream.rangeClosed(1, rank).boxed().toList();
  }

  /** The number of axes, without the batch. */
  int rank() {
    return order.size();
  }

  /** The lengths in the file's order, without the batch. */
  List<Size> shape() {
    return lengths(plainOrder(rank()));
  }

  /** The axis that the file names by a number, which may count from the end. */
  int axis(int number) {
    int axis = number < 0 ? number + rank() + 1 : number;
    Flaw.requireSound(0 <= axis && axis <= rank(), "there is no axis " + number);
    Flaw.requireSupported(axis > 0, "the batch as its axis");
    return axis;
  }

  Flow with(Node other) {
    return new Flow(other, order);
  }

  Node inFileOrder(Graph graph) {
    return arranged(graph, plainOrder(rank()));
  }

  Node channelsLast(Graph graph) {
    return arranged(graph, channelsFirst(node).order);
  }

  /** The same tensor, held with the given axis last. */
  Flow endingIn(Graph graph, int axis) {
    List<Integer> wanted = new ArrayList<>(order);
    Collections.rotate(wanted, -1 - order.indexOf(axis));
    return new Flow(arranged(graph, wanted), wanted);
  }

  /** The same tensor, held as {@code other} is. */
  Flow heldLike(Graph graph, Flow other) {
    return other.with(arranged(graph, other.order));
  }

  Node arranged(Graph graph, List<Integer> wanted) {
    List<Integer> from = withoutOnes(order);
    List<Integer> to = withoutOnes(wanted);
    if (from.equals(to)) {
      return graph.reshape(node, lengths(wanted));
    }
    int split = from.indexOf(to.get(0));
    List<Integer> rotated = new ArrayList<>(from);
    Collections.rotate(rotated, -split);
    Flaw.requireSupported(rotated.equals(to), "an input whose axes were transposed to " + order);
    Size rows = Size.product(lengths(from.subList(0, split)));
    Size columns = Size.product(lengths(from.subList(split, from.size())));
    return graph.reshape(transpose(graph, rows, columns), lengths(wanted));
  }

  /** A convolution with an identity matrix, as tall as the tensor, turns its rows into channels. */
  private Node transpose(Graph graph, Size rows, Size columns) {
    Size one = Size.ONE;
    Node indices = graph.indices(rows);
    Node identity =
        graph.apply(Elementwise.EQUAL, graph.reshape(indices, List.of(rows, one)), indices);
    return graph.convolve(
        graph.reshape(node, List.of(rows, columns, one)),
        graph.reshape(identity, List.of(rows, one, one, rows)),
        new Window(
            List.of(
                Window.Axis.valid(rows, rows, one, one),
                Window.Axis.valid(columns, one, one, one))));
  }

  private List<Integer> withoutOnes(List<Integer> axes) {
    return axes.stream().filter(axis -> !length(axis).isOne()).toList();
  }

  private List<Size> lengths(List<Integer> axes) {
    return axes.stream().map(this::length).toList();
  }

  private Size length(int axis) {
    return node.shape().axes().get(order.indexOf(axis));
  }
}
