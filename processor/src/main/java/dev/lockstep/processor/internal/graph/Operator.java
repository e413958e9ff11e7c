package dev.lockstep.processor.internal.graph;

import dev.lockstep.processor.internal.graph.Quantity.Type;

/** Java's binary operators, for {@link Quantity quantities}. */
public enum Operator {
  PLUS("+"),
  MINUS("-"),
  TIMES("*"),
  DIVIDE("/"),
  REMAINDER("%"),
  SHIFT_LEFT("<<"),
  SHIFT_RIGHT(">>"),
  UNSIGNED_SHIFT_RIGHT(">>>"),
  AND("&"),
  OR("|"),
  XOR("^"),
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">="),
  EQUAL("=="),
  NOT_EQUAL("!=");

  private final String symbol;

  Operator(String symbol) {
    this.symbol = symbol;
  }

  public String symbol() {
    return symbol;
  }

  public boolean isShift() {
    return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == UNSIGNED_SHIFT_RIGHT;
  }

  public boolean isComparison() {
    return compareTo(LESS) >= 0;
  }

  double fold(Type type, double left, double right) {
    double a = type.cast(left);
    double b = type.cast(right);
    if (isComparison()) {
      return holds(a, b) ? 1 : 0;
    }
    return switch (type) {
      case FLOAT, DOUBLE -> type.cast(foldReal(a, b));
      case LONG -> (double) foldInteger((long) a, (long) b, Long.SIZE);
      case INT, BOOLEAN -> (int) foldInteger((long) a, (long) b, Integer.SIZE);
    };
  }

  private boolean holds(double a, double b) {
    return switch (this) {
      case LESS -> a < b;
      case AT_MOST -> a <= b;
      case GREATER -> a > b;
      case AT_LEAST -> a >= b;
      case EQUAL -> a == b;
      default -> a != b;
    };
  }

  private double foldReal(double a, double b) {
    return switch (this) {
      case PLUS -> a + b;
      case MINUS -> a - b;
      case TIMES -> a * b;
      case DIVIDE -> a / b;
      case REMAINDER -> a % b;
      default -> throw new IllegalArgumentException(symbol + " needs integers");
    };
  }

  private long foldInteger(long a, long b, int bits) {
    long distance = b & (bits - 1);
    return switch (this) {
      case PLUS -> a + b;
      case MINUS -> a - b;
      case TIMES -> a * b;
      case DIVIDE -> a / b;
      case REMAINDER -> a % b;
      case SHIFT_LEFT -> a << distance;
      case SHIFT_RIGHT -> a >> distance;
      case UNSIGNED_SHIFT_RIGHT -> (a & (-1L >>> (Long.SIZE - bits))) >>> distance;
      case AND -> a & b;
      case OR -> a | b;
      default -> a ^ b;
    };
  }
}
