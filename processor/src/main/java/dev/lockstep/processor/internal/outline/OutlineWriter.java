package dev.lockstep.processor.internal.outline;

import dev.lockstep.processor.internal.fusion.Instruction;
import dev.lockstep.processor.internal.fusion.Kernel;
import dev.lockstep.processor.internal.fusion.Schedule;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a line for each kernel and device operation of the training pass, in the order of their
 * calls, and below a kernel an indented line for each of its values and sinks. It is text rather
 * than code, so it costs javac and the step nothing. The kernels' {@code Outline} reads it.
 */
public final class OutlineWriter {
  private final StringBuilder text = new StringBuilder();
  private final Set<Node> forward;
  private final Map<String, Integer> fieldOrder = new HashMap<>();
  private boolean updating;

  private OutlineWriter(Schedule training) {
    List<Node> scores =
        training.program().stages().get(0).effects().stream()
            .filter(effect -> !(effect.op() instanceof Op.Assign))
            .toList();
    this.forward = new LinkedHashSet<>(Node.reachableFrom(scores));
    forward.forEach(node -> fieldOrder.putIfAbsent(node.field(), fieldOrder.size()));
  }

  public static String write(Schedule training) {
    OutlineWriter writer = new OutlineWriter(training);
    training.instructions().forEach(writer::add);
    return writer.text.toString();
  }

  private void add(Instruction instruction) {
    updating |= instruction == Instruction.Marker.AWAIT_EXCHANGE;
    if (instruction instanceof Kernel kernel) {
      kernel(kernel);
    } else if (instruction instanceof Instruction.Call call) {
      Node node = call.node();
      String phase = node.op() instanceof Op.AllReduce ? "EXCHANGE" : phase(isForward(node));
      int calls = node.op() instanceof Op.Concat ? node.inputs().size() : 1;
      for (int i = 0; i < calls; i++) {
        line(List.of(phase, operation(node.op()), node.field()));
      }
    }
  }

  private void kernel(Kernel kernel) {
    boolean isForward = kernel.sinks().stream().anyMatch(sink -> isForward(sink.target()));
    line(List.of(phase(isForward), "fused kernel", fields(kernel, isForward)));
    for (Kernel.Value value : kernel.values()) {
      Kernel.Expression expression = value.expression();
      term(value.node(), value.level(), operation(value), expression.operands());
    }
    for (Kernel.Sink sink : kernel.sinks()) {
      term(sink.target(), sink.level(), sink.effect().name(), List.of(sink.value()));
    }
  }

  /** A backward kernel may compute a forward value again, which does not make it that field's. */
  private String fields(Kernel kernel, boolean isForward) {
    Stream<Node> computed =
        kernel.values().stream()
            .filter(value -> value.level() != Kernel.Level.UNIFORM)
            .filter(value -> value.expression() instanceof Kernel.Apply)
            .map(Kernel.Value::node);
    return Stream.concat(computed, kernel.sinks().stream().map(Kernel.Sink::target))
        .filter(node -> isForward || !isForward(node))
        .map(Node::field)
        .filter(field -> !field.isEmpty())
        .distinct()
        .sorted(Comparator.comparingInt(field -> fieldOrder.getOrDefault(field, 0)))
        .collect(Collectors.joining(","));
  }

  private void term(Node node, Kernel.Level level, String operation, List<Integer> operands) {
    List<Object> cells = new ArrayList<>();
    cells.addAll(List.of("", phase(isForward(node)), operation, node.field()));
    cells.addAll(List.of(level == Kernel.Level.ROW, node.shape().batched()));
    cells.addAll(operands);
    line(cells);
  }

  private static String operation(Kernel.Value value) {
    Kernel.Expression expression = value.expression();
    if (expression instanceof Kernel.Literal literal) {
      return "LITERAL " + literal.value();
    } else if (expression instanceof Kernel.Argument) {
      return value.node().op() instanceof Op.StepValue step ? step.name() : "NUMBER";
    } else if (expression instanceof Kernel.Read read) {
      return read.access().name();
    } else if (expression instanceof Kernel.Noise noise) {
      return noise.random().distribution().name();
    } else if (expression instanceof Kernel.Apply apply) {
      return apply.function().name();
    } else if (expression instanceof Kernel.RowReduce reduce) {
      return "ROW_" + reduce.reduction();
    }
    return expression.getClass().getSimpleName().toUpperCase(Locale.ROOT);
  }

  private static String operation(Op op) {
    if (op instanceof Op.Product product) {
      return "product" + suffix(product.direction());
    } else if (op instanceof Op.Convolution convolution) {
      return "convolution" + suffix(convolution.direction());
    }
    return op.getClass().getSimpleName().replaceAll("\\B(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
  }

  private static String suffix(Op.Direction direction) {
    return switch (direction) {
      case FORWARD -> "";
      case TO_INPUT -> " to input";
      case TO_KERNEL -> " to kernel";
    };
  }

  private boolean isForward(Node node) {
    return forward.contains(node);
  }

  private String phase(boolean isForward) {
    return updating ? "UPDATE" : isForward ? "FORWARD" : "BACKWARD";
  }

  private void line(List<?> cells) {
    text.append(cells.stream().map(Object::toString).collect(Collectors.joining("\t")));
    text.append('\n');
  }
}
