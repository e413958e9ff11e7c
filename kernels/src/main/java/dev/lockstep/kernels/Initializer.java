package dev.lockstep.kernels;

/**
 * How a weight starts.
 *
 * @param amount the value of a constant, and otherwise the variance of the result
 */
public record Initializer(Kind kind, double amount) {
  /** The distributions; all random ones are centred on zero. */
  public enum Kind {
    CONSTANT,
    UNIFORM,
    NORMAL,
    /** Cut off at two standard deviations. */
    TRUNCATED_NORMAL
  }

  /** Every element is {@code value}. */
  public static Initializer constant(double value) {
    return new Initializer(Kind.CONSTANT, value);
  }

  /** A uniform distribution. */
  public static Initializer uniform(double variance) {
    return new Initializer(Kind.UNIFORM, variance);
  }

  /** A normal distribution. */
  public static Initializer normal(double variance) {
    return new Initializer(Kind.NORMAL, variance);
  }

  /** A normal distribution without its tails. */
  public static Initializer truncatedNormal(double variance) {
    return new Initializer(Kind.TRUNCATED_NORMAL, variance);
  }
}
