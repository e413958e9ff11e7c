package dev.lockstep.processor.internal.fusion;

import dev.lockstep.processor.internal.graph.Elementwise;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Span;
import java.util.ArrayList;
import java.util.List;

/**
 * One pass over {@code rows} rows of {@code width} elements, in terms that suit any device. Rows
 * are independent, apart from the sums. A store may overwrite a tensor that the same row loads.
 *
 * @param values each refers to earlier ones by their index
 */
public record Kernel(Size rows, Size width, List<Value> values, List<Sink> sinks)
    implements Instruction {

  /** How often a value varies. */
  public enum Level {
    /** One number for the whole kernel. */
    UNIFORM,
    ROW,
    ELEMENT
  }

  /** How the kernel gets the values of {@code node}. */
  public record Value(Node node, Level level, Expression expression) {}

  /** The ways to get a value. */
  public sealed interface Expression {
    default List<Integer> operands() {
      return List.of();
    }
  }

  /** A number that is known while compiling. */
  public record Literal(float value) implements Expression {}

  /** The value of its node, a constant or a step value, which the caller passes in. */
  public record Argument() implements Expression {}

  /** Reads a tensor. */
  public record Read(Access access, Node tensor) implements Expression {}

  /** How a tensor lines up with the kernel. */
  public enum Access {
    /** It has one value for each element, or each row, as the level says. */
    LOAD,
    /** It is one row, which all rows share. */
    COLUMNS,
    /** It has one element. */
    SCALAR
  }

  /** Reads a tensor through any other broadcast. */
  public record Gather(Node tensor, Span span) implements Expression {}

  /** Each element's index in the kernel. */
  public record Indices() implements Expression {}

  /** Random numbers for a tensor with {@code perExample} elements in each example. */
  public record Noise(Op.Random random, Size perExample) implements Expression {}

  /** Its operands are of its own level, or uniform. */
  public record Apply(Elementwise function, List<Integer> operands) implements Expression {}

  /** From one value for each row to one for each element. */
  public record Spread(List<Integer> operands) implements Expression {}

  /** From one value for each element to one for each row. */
  public record RowReduce(Op.Reduction reduction, List<Integer> operands) implements Expression {}

  /** Sends a value to {@code target}, once for each row or each element, as the level says. */
  public record Sink(Effect effect, int value, Level level, Node target) {}

  /** What becomes of a value. */
  public enum Effect {
    STORE,
    /** The target is a row of column sums, or a single total. */
    COLUMN_SUM,
    /** The target is an {@link Op.Tally}. */
    TALLY
  }

  @Override
  public List<Node> reads() {
    List<Node> tensors = new ArrayList<>();
    for (Value value : values) {
      if (value.expression() instanceof Read read) {
        tensors.add(read.tensor());
      } else if (value.expression() instanceof Gather gather) {
        tensors.add(gather.tensor());
      }
    }
    return tensors;
  }

  @Override
  public List<Node> writes() {
    return sinks.stream().filter(sink -> sink.effect() != Effect.TALLY).map(Sink::target).toList();
  }

  /** Whether this is the optimizer's pass, the only one that touches its slots. */
  public boolean isUpdate() {
    return sinks.stream()
        .anyMatch(
            sink ->
                sink.target().op() instanceof Op.Assign assign
                    && assign.variable().storage() == Op.Storage.FLAT);
  }

  /** Equal for kernels that differ only in their sizes and arguments, and so can share code. */
  public List<Object> form() {
    List<Object> form = new ArrayList<>(List.of(isUpdate()));
    for (Value value : values) {
      Expression expression = value.expression();
      form.add(value.level());
      if (expression instanceof Read read) {
        form.add(read.access());
      } else if (expression instanceof Noise noise) {
        form.add(noise.random().distribution());
      } else if (value.node().op() instanceof Op.StepValue step) {
        form.add(step); // A GPU reads each from a place of its own.
      } else {
        form.add(expression instanceof Gather ? Gather.class : expression);
      }
    }
    sinks.forEach(sink -> form.add(List.of(sink.effect(), sink.value(), sink.level())));
    return form;
  }
}
