package dev.lockstep.processor.internal.export;

import dev.lockstep.processor.internal.export.Tensors.Held;
import dev.lockstep.processor.internal.graph.Elementwise;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Pass;
import dev.lockstep.processor.internal.graph.Shape;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.model.Model;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Translates each primitive of a prediction. It reads the model as the user wrote it, before any
 * rewriting for speed, so that the last operation named after a field gives that field's value.
 */
public final class Exporter {
  private final Template template = new Template();
  private final Functions functions = new Functions(template);
  private final Tensors tensors;
  private final Windows windows;

  private Exporter(List<Model.Port> inputs) {
    inputs.forEach(input -> template.input(input.name(), input.value().shape().axes()));
    tensors = new Tensors(template, inputs.get(0).name());
    windows = new Windows(template, tensors);
  }

  public static Template of(Model model) {
    Exporter exporter = new Exporter(model.ports().stream().filter(port -> !port.label()).toList());
    for (Node node : predicted(model)) {
      exporter.template.enter(node.field());
      exporter.tensors.put(node, exporter.translate(node));
    }
    model.outputs().forEach(exporter::output);
    return exporter.template;
  }

  /** The nodes that the outputs need outside training, in order. */
  private static List<Node> predicted(Model model) {
    Set<Node> seen = new HashSet<>(model.outputs().stream().map(Model.Field::value).toList());
    Deque<Node> pending = new ArrayDeque<>(seen);
    while (!pending.isEmpty()) {
      Node node = pending.pop();
      List<Node> inputs = node.op() instanceof Op.ByPass ? List.of(choice(node)) : node.inputs();
      inputs.stream().filter(seen::add).forEach(pending::push);
    }
    return seen.stream().sorted(Node.ORDER).toList();
  }

  @SuppressWarnings("EnumOrdinal") // Its inputs are in the order of the passes.
  private static Node choice(Node byPass) {
    return byPass.input(Pass.PREDICT.ordinal());
  }

  private void output(Model.Field field) {
    template.enter(field.path());
    List<Size> axes = field.value().shape().axes();
    String value = tensors.whole(tensors.of(field.value()), Shape.batched(axes), false);
    template.output(field.path(), value, axes);
  }

  private Held translate(Node node) {
    Op op = node.op();
    if (op instanceof Op.ByPass) {
      return tensors.of(choice(node));
    } else if (op instanceof Op.StopGradient) {
      return tensors.of(node.input(0));
    } else if (op instanceof Op.Broadcast) {
      return tensors.widened(tensors.of(node.input(0)), node.shape().rank());
    } else if (op instanceof Op.Apply apply) {
      return elementwise(node, x -> functions.apply(apply.function(), x));
    } else if (op instanceof Op.Standardize) {
      return elementwise(
          node,
          x ->
              functions.apply(
                  Elementwise.MULTIPLY, functions.apply(Elementwise.SUBTRACT, x[0], x[1]), x[2]));
    } else if (op instanceof Op.Reduce reduce) {
      return reduce(node, reduce.reduction());
    } else if (op instanceof Op.Concat) {
      return concat(node);
    } else if (op instanceof Op.Convolution convolution) {
      return new Held(windows.convolve(node, convolution), node.shape(), true);
    } else if (op instanceof Op.Pool pool) {
      return new Held(windows.pool(node, pool), node.shape(), true);
    }
    return new Held(channelsLast(node), node.shape(), false);
  }

  private String channelsLast(Node node) {
    Op op = node.op();
    Shape shape = node.shape();
    String[] inputs = wholeInputs(node, false);
    if (op instanceof Op.Input input) {
      return input.name();
    } else if (op instanceof Op.Variable weight) {
      return template.weight(weight.name(), shape.axes(), Tensors.range(shape.rank()));
    } else if (op instanceof Op.Constant constant) {
      return template.scalar(constant.value());
    } else if (op instanceof Op.Indices) {
      String end = template.scalar(shape.channels().toQuantity());
      return template.add("Range", functions.number(0), end, functions.number(1));
    } else if (op instanceof Op.Reshape) {
      return tensors.reshape(inputs[0], shape);
    } else if (op instanceof Op.Slice slice) {
      String start = template.integers(List.of(slice.from()));
      String end = template.integers(List.of(slice.from().plus(shape.channels())));
      return template.add("Slice", inputs[0], start, end, template.integers(List.of(-1)));
    } else if (op instanceof Op.Product) {
      return template.add("MatMul", inputs);
    } else if (op instanceof Op.Gather) {
      return template.add("Gather", inputs[1], functions.toIndices(inputs[0]));
    }
    throw new IllegalArgumentException("no ONNX operator for " + node);
  }

  /** ONNX broadcasts the operands, as long as one of them has the result's shape. */
  private Held elementwise(Node node, Function<String[], String> function) {
    boolean first = readsChannelsFirst(node);
    List<Held> operands = node.inputs().stream().map(tensors::of).toList();
    String[] names =
        operands.stream()
            .map(operand -> tensors.ordered(operand, node.shape().rank(), first))
            .toArray(String[]::new);
    if (operands.stream().noneMatch(operand -> operand.shape().equals(node.shape()))) {
      names[0] = tensors.whole(node.input(0), first);
    }
    return new Held(function.apply(names), node.shape(), first);
  }

  private Held reduce(Node node, Op.Reduction reduction) {
    boolean first = readsChannelsFirst(node);
    List<Size> before = node.input(0).shape().axes();
    List<Integer> axes = new ArrayList<>();
    for (int axis = 0; axis < before.size(); axis++) {
      if (node.shape().axes().get(axis).isOne()) {
        axes.add((first ? (axis + 1) % before.size() : axis) + (node.shape().batched() ? 1 : 0));
      }
    }
    String operator = reduction == Op.Reduction.SUM ? "ReduceSum" : "ReduceMax";
    String input = tensors.whole(node.input(0), first);
    return new Held(template.add(operator, input, template.integers(axes)), node.shape(), first);
  }

  private Held concat(Node node) {
    boolean first = readsChannelsFirst(node);
    Map<String, Integer> axis = Map.of("axis", first ? 1 : -1);
    return new Held(template.add("Concat", axis, wholeInputs(node, first)), node.shape(), first);
  }

  private String[] wholeInputs(Node node, boolean channelsFirst) {
    return node.inputs().stream()
        .map(input -> tensors.whole(input, channelsFirst))
        .toArray(String[]::new);
  }

  private boolean readsChannelsFirst(Node node) {
    return node.inputs().stream().anyMatch(input -> tensors.of(input).channelsFirst());
  }
}
