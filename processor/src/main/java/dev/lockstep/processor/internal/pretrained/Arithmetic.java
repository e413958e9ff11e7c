package dev.lockstep.processor.internal.pretrained;

import dev.lockstep.processor.internal.graph.Composites;
import dev.lockstep.processor.internal.graph.Elementwise;
import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;

/** Lowers products, normalization and the operators that act on each element alone. */
record Arithmetic(Scope scope, Operation operation, Graph graph) {
  Value apply(Elementwise function) {
    if (function == Elementwise.SQRT && scope.value(operation, 0) instanceof Array constant) {
      return constant.combined(constant, (x, same) -> Math.sqrt(x));
    }
    Flow x = scope.flow(operation, 0);
    return x.with(graph.apply(function, x.node()));
  }

  /** {@code folding} is the same function, for two constants. */
  Value combine(Elementwise function, DoubleBinaryOperator folding) {
    Flaw.requireSupported(operation.inputs().size() <= 2, "more than two inputs");
    Value a = scope.value(operation, 0);
    Value b = scope.value(operation, 1);
    if (a instanceof Array left && b instanceof Array right) {
      return left.combined(right, folding);
    }
    Flow lead = scope.flow(operation, longAxes(a) >= longAxes(b) ? 0 : 1);
    Flow result = lead.with(graph.apply(function, operand(0, lead), operand(1, lead)));
    return result.withChannels(
        lead.channels() != Flow.NONE ? lead.channels() : Math.max(channels(a), channels(b)));
  }

  /** Integers, which only compute shapes, round toward zero. */
  Value divide() {
    boolean whole = scope.value(operation, 0) instanceof Array constant && constant.whole();
    return combine(Elementwise.DIVIDE, (a, b) -> whole ? (long) (a / b) : a / b);
  }

  Value clip() {
    Flow x = scope.flow(operation, 0);
    return x.with(
        clip(
            x.node(),
            scope.real(operation, 1, "min", Double.NEGATIVE_INFINITY),
            scope.real(operation, 2, "max", Double.POSITIVE_INFINITY)));
  }

  Value hardSigmoid() {
    Flow x = scope.flow(operation, 0);
    return x.with(ramp(x.node(), operation.real("alpha", 0.2), operation.real("beta", 0.5)));
  }

  Value hardSwish() {
    Flow x = scope.flow(operation, 0);
    return x.with(graph.multiply(x.node(), ramp(x.node(), 1 / 6.0, 0.5)));
  }

  Value leakyRelu() {
    Flow x = scope.flow(operation, 0);
    double leak = operation.real("alpha", 0.01);
    Node rest = graph.multiply(scope.number(1 - leak), graph.apply(Elementwise.POSITIVE, x.node()));
    return x.with(graph.multiply(x.node(), graph.add(scope.number(leak), rest)));
  }

  Value softmax() {
    Flow x = scope.flow(operation, 0);
    boolean modern = scope.file.operatorSet >= 13;
    int axis = x.axis(operation.integer("axis", modern ? -1 : 1));
    // The older operator also spans the later axes.
    Flaw.requireSupported(
        modern || Axes.longAxes(x.shape().subList(axis, x.rank())) == 0, "several axes");
    Flow logits = x.endingIn(graph, axis);
    return logits.with(Composites.softmax(graph, logits.node())).heldLike(graph, x);
  }

  /** The stored statistics stay, since the small batches of fine-tuning would only spoil them. */
  Value normalize() {
    Flaw.requireSupported(operation.integer("training_mode", 0) == 0, "training_mode");
    Flow given = scope.flow(operation, 0);
    Flow x = given.withChannels(1).endingIn(graph, given.axis(1));
    Size channels = x.node().shape().channels();
    Node gamma = scope.perChannel(operation, 1, channels, true);
    Node beta = scope.perChannel(operation, 2, channels, true);
    Node mean = scope.perChannel(operation, 3, channels, false);
    Node variance = scope.perChannel(operation, 4, channels, false);
    Node scale =
        Composites.inverseDeviation(graph, variance, scope.number(operation.real("epsilon", 1e-5)));
    Node standard = graph.multiply(graph.subtract(x.node(), mean), scale);
    return x.with(graph.add(graph.multiply(standard, gamma), beta));
  }

  /** Both {@code Gemm} and {@code MatMul}, which is the same with no attribute and no bias. */
  Value multiply() {
    Flow x = scope.flow(operation, 0);
    Array stored = scope.array(operation, 1);
    Flaw.requireSupported(x.rank() > 0 && stored.rank() == 2, "a kernel that is no matrix");
    Flaw.requireSupported(operation.integer("transA", 0) == 0, "transA");
    Array matrix = operation.integer("transB", 0) == 0 ? stored : stored.transposed(List.of(1, 0));
    Node input = x.inFileOrder(graph);
    scope.requireEqual(
        operation, Size.of(matrix.shape().get(0)), input.shape().channels(), "features");
    Node sum = scaled(graph.product(input, scope.weight(operation, 1, matrix, true)), "alpha");
    if (operation.hasInput(2)) {
      sum = graph.add(sum, scaled(bias(sum.shape().channels()), "beta"));
    }
    return Flow.plain(sum, x.channels());
  }

  /** One number for each unit, or one for all. */
  private Node bias(Size units) {
    Array stored = scope.array(operation, 2);
    Flaw.requireSupported(
        stored.rank() < 2 || stored.shape().get(0) == 1, "a constant that spans the batch");
    return scope.perChannel(operation, 2, stored.count() == 1 ? Size.ONE : units, true);
  }

  private Node scaled(Node x, String attribute) {
    double factor = operation.real(attribute, 1);
    return factor == 1 ? x : graph.multiply(x, scope.number(factor));
  }

  /** The larger operand decides the order, so that the other is the one to be rearranged. */
  private static long longAxes(Value value) {
    return value instanceof Flow flow ? Axes.longAxes(flow.shape()) : -1;
  }

  private static int channels(Value value) {
    return value instanceof Flow flow ? flow.channels() : Flow.NONE;
  }

  private Node operand(int input, Flow lead) {
    Node node;
    if (scope.value(operation, input) instanceof Flow flow) {
      Flaw.requireSupported(flow.rank() == lead.rank(), "inputs of two ranks");
      node = flow.arranged(graph, lead.order());
    } else {
      node = constant(input, lead);
    }
    List<Size> own = node.shape().axes();
    List<Size> leads = lead.node().shape().axes();
    for (int back = 1; back <= own.size(); back++) {
      Size needed = own.get(own.size() - back);
      Size given = leads.get(leads.size() - back);
      if (!needed.isOne() && !given.isOne()) {
        scope.requireEqual(operation, needed, given, "cells on an axis");
      }
    }
    return node;
  }

  private Node constant(int input, Flow lead) {
    Array stored = scope.array(operation, input);
    List<Integer> shape = new ArrayList<>(stored.shape());
    shape.addAll(0, Collections.nCopies(Math.max(0, lead.rank() + 1 - shape.size()), 1));
    Flaw.requireSupported(
        shape.size() == lead.rank() + 1 && shape.get(0) == 1, "a constant that spans the batch");
    boolean bias = isBias(input);
    if (stored.count() == 1 && !bias) {
      return scope.number(stored.only());
    }
    Array arranged = stored.reshaped(shape).transposed(lead.order());
    List<Integer> trimmed = arranged.shape().stream().dropWhile(length -> length == 1).toList();
    return scope.weight(
        operation, input, arranged.reshaped(trimmed.isEmpty() ? List.of(1) : trimmed), bias);
  }

  /** Other constants, such as the mean of the pixels, do not learn. */
  private boolean isBias(int input) {
    Array stored = scope.array(operation, input);
    return operation.type().equals("Add")
        && stored.rank() > 0
        && scope
            .file
            .producer(operation.inputs().get(1 - input))
            .filter(each -> Set.of("Conv", "MatMul", "Gemm").contains(each.type()))
            .filter(each -> !each.hasInput(2))
            .isPresent();
  }

  private Node ramp(Node x, double slope, double offset) {
    return clip(graph.add(graph.multiply(x, scope.number(slope)), scope.number(offset)), 0, 1);
  }

  private Node clip(Node x, double low, double high) {
    Node raised = x;
    if (low == 0) {
      raised = graph.apply(Elementwise.RELU, x);
    } else if (low > Double.NEGATIVE_INFINITY) {
      raised = graph.apply(Elementwise.MAX, x, scope.number(low));
    }
    return high < Double.POSITIVE_INFINITY
        ? graph.apply(Elementwise.MIN, raised, scope.number(high))
        : raised;
  }
}
