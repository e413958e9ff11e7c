package dev.lockstep.processor.internal.pretrained;

import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Lowers the operators that reduce, join or rearrange axes. */
record Axes(Scope scope, Operation operation, Graph graph) {
  Value globalPool(Op.Reduction reduction) {
    Flow x = scope.flow(operation, 0);
    List<Integer> positions = IntStream.rangeClosed(2, x.rank()).boxed().toList();
    return reduce(x, positions, reduction, reduction == Op.Reduction.SUM);
  }

  Value reduce(Op.Reduction reduction, boolean average) {
    Flow x = scope.flow(operation, 0);
    List<Integer> axes = scope.axes(operation).stream().map(x::axis).distinct().toList();
    Flaw.requireSupported(!axes.isEmpty(), "the batch among its axes");
    Flow reduced = reduce(x, axes, reduction, average);
    return operation.integer("keepdims", 1) == 0 ? without(reduced, axes) : reduced;
  }

  Value concat() {
    if (scope.value(operation, 0) instanceof Array) {
      return new Constants(scope, operation).concat();
    }
    Flow first = scope.flow(operation, 0);
    Flow lead = first.endingIn(graph, first.axis(operation.integer("axis", 1)));
    List<Node> parts = new ArrayList<>();
    for (int input = 0; input < operation.inputs().size(); input++) {
      Flow part = scope.flow(operation, input);
      Flaw.requireSound(part.rank() == lead.rank(), "its inputs differ in rank");
      Node node = part.arranged(graph, lead.order());
      for (int axis = 0; axis < lead.rank() - 1; axis++) {
        Size needed = lead.node().shape().axes().get(axis);
        scope.requireEqual(operation, needed, node.shape().axes().get(axis), "cells on an axis");
      }
      parts.add(node);
    }
    return lead.with(parts.size() == 1 ? parts.get(0) : graph.concat(parts)).heldLike(graph, first);
  }

  Value transpose() {
    Value value = scope.value(operation, 0);
    int rank = value instanceof Flow flow ? flow.rank() + 1 : ((Array) value).rank();
    List<Integer> reversed = IntStream.range(0, rank).mapToObj(axis -> rank - 1 - axis).toList();
    List<Integer> order = operation.integers("perm", reversed);
    Flaw.requireSound(order.size() == rank && order.containsAll(reversed), "its perm is " + order);
    if (value instanceof Flow flow) {
      Flaw.requireSupported(order.get(0) == 0, "the batch among its axes");
      return new Flow(flow.node(), flow.order().stream().map(order::indexOf).toList());
    }
    return ((Array) value).transposed(order);
  }

  Value flatten() {
    Flow x = scope.flow(operation, 0);
    Flaw.requireSupported(x.axis(operation.integer("axis", 1)) == 1, "an axis other than 1");
    return reshaped(x, List.of(Size.product(x.shape())));
  }

  /** The first length is the batch's, whatever batch the file was exported with. */
  Value reshape() {
    List<Integer> target = scope.array(operation, 1).integers();
    if (scope.value(operation, 0) instanceof Array constant) {
      List<Size> lengths = resolve(target, Scope.sizes(constant.shape()));
      return constant.reshaped(lengths.stream().map(Constants::known).toList());
    }
    Flow x = scope.flow(operation, 0);
    Flaw.requireSupported(
        !target.isEmpty() && List.of(-1, 0, scope.file.batch()).contains(target.get(0)),
        "a shape that does not start with the batch");
    return reshaped(x, resolve(target.subList(1, target.size()), x.shape()));
  }

  Value squeeze() {
    if (scope.value(operation, 0) instanceof Array constant) {
      return constant.squeezed(scope.axes(operation));
    }
    Flow x = scope.flow(operation, 0);
    List<Integer> axes = scope.axes(operation).stream().map(x::axis).toList();
    Flaw.requireSupported(!axes.isEmpty(), "the batch among its axes");
    axes.forEach(
        axis ->
            scope.requireEqual(operation, Size.ONE, x.shape().get(axis - 1), "cell on an axis"));
    return without(x, axes);
  }

  Value unsqueeze() {
    if (scope.value(operation, 0) instanceof Array constant) {
      return constant.reshaped(withOnes(constant.shape(), 1));
    }
    Flow x = scope.flow(operation, 0);
    List<Size> shape = new ArrayList<>(x.shape());
    shape.add(0, Size.of(Size.ROWS));
    List<Size> longer = withOnes(shape, Size.ONE);
    Flaw.requireSupported(!longer.get(0).isOne(), "the batch among its axes");
    return reshaped(x, longer.subList(1, longer.size()));
  }

  private <T> List<T> withOnes(List<T> shape, T one) {
    List<Integer> axes = scope.axes(operation);
    int rank = shape.size() + axes.size();
    List<T> longer = new ArrayList<>(shape);
    for (int axis : axes.stream().map(each -> each < 0 ? each + rank : each).sorted().toList()) {
      Flaw.requireSound(0 <= axis && axis <= longer.size(), "its axes are " + axes);
      longer.add(axis, one);
    }
    return longer;
  }

  /** In a target, 0 copies a length and -1 takes what is left. */
  private List<Size> resolve(List<Integer> target, List<Size> shape) {
    List<Size> lengths = new ArrayList<>();
    for (int length : target) {
      Flaw.requireSound(
          length >= -1 && (length != 0 || lengths.size() < shape.size()), "its shape is " + target);
      lengths.add(length == 0 ? shape.get(lengths.size()) : Size.of(Math.abs(length)));
    }
    Size elements = Size.product(shape);
    Flaw.requireSound(
        Collections.frequency(target, -1) <= 1 && !elements.equals(Size.of(0)),
        "its shape is " + target);
    if (target.contains(-1)) {
      lengths.set(target.indexOf(-1), elements.dividedBy(Size.product(lengths)));
    }
    scope.requireEqual(operation, Size.product(lengths), elements, "elements");
    return lengths;
  }

  private Flow reshaped(Flow x, List<Size> shape) {
    return Flow.plain(graph.reshape(x.inFileOrder(graph), shape));
  }

  private Flow reduce(Flow x, List<Integer> axes, Op.Reduction reduction, boolean average) {
    Node total = graph.reduce(reduction, x.node(), axes.stream().map(x.order()::indexOf).toList());
    Size count = Size.product(axes.stream().map(axis -> x.shape().get(axis - 1)).toList());
    return x.with(average && !count.isOne() ? graph.divide(total, graph.constant(count)) : total);
  }

  /** Drops axes of length 1. */
  private Flow without(Flow x, List<Integer> dropped) {
    List<Integer> kept = x.order().stream().filter(axis -> !dropped.contains(axis)).toList();
    List<Integer> sorted = kept.stream().sorted().toList();
    return new Flow(
        graph.reshape(x.node(), kept.stream().map(axis -> x.shape().get(axis - 1)).toList()),
        kept.stream().map(axis -> sorted.indexOf(axis) + 1).toList());
  }
}
