package dev.lockstep.processor.internal.lowering;

import dev.lockstep.processor.internal.graph.Operator;
import dev.lockstep.processor.internal.graph.Quantity;
import java.util.function.UnaryOperator;

/** The values that a number may take, in words and as a condition. */
public record Range(String words, UnaryOperator<Quantity> holds) {
  public static final Range COUNT =
      new Range("at least 1", value -> compare(value, Operator.AT_LEAST, 1));
  public static final Range FINITE =
      new Range(
          "a finite number",
          value ->
              both(
                  compare(value, Operator.GREATER, Double.NEGATIVE_INFINITY),
                  belowInfinity(value)));
  public static final Range NOT_NEGATIVE =
      new Range(
          "0 or more, and finite",
          value -> both(compare(value, Operator.AT_LEAST, 0), belowInfinity(value)));
  public static final Range POSITIVE =
      new Range(
          "above 0, and finite",
          value -> both(compare(value, Operator.GREATER, 0), belowInfinity(value)));
  public static final Range NOT_ZERO =
      new Range(
          "a finite number other than 0",
          value -> both(compare(value, Operator.NOT_EQUAL, 0), FINITE.holds.apply(value)));
  public static final Range SHARE =
      new Range(
          "from 0 to 1",
          value -> both(compare(value, Operator.AT_LEAST, 0), compare(value, Operator.AT_MOST, 1)));
  public static final Range BELOW_ONE =
      new Range(
          "at least 0 and below 1",
          value -> both(compare(value, Operator.AT_LEAST, 0), compare(value, Operator.LESS, 1)));
  public static final Range INSIDE_UNIT =
      new Range(
          "above 0 and below 1",
          value -> both(compare(value, Operator.GREATER, 0), compare(value, Operator.LESS, 1)));

  public static Quantity compare(Quantity value, Operator operator, double bound) {
    return value.apply(
        operator, bound == (int) bound ? Quantity.of((int) bound) : Quantity.of(bound));
  }

  /** Both conditions, folded where one is known. */
  public static Quantity both(Quantity a, Quantity b) {
    if (a instanceof Quantity.Literal || b instanceof Quantity.Literal) {
      return a instanceof Quantity.Literal
          ? a.select(b, Quantity.FALSE)
          : b.select(a, Quantity.FALSE);
    }
    return a.apply(Operator.AND, b);
  }

  private static Quantity belowInfinity(Quantity value) {
    return value.type().isIntegral()
        ? Quantity.TRUE
        : compare(value, Operator.LESS, Double.POSITIVE_INFINITY);
  }
}
