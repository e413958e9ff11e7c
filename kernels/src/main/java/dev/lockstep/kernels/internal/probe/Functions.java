package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.LaneMath;
import java.util.function.IntConsumer;

/**
 * The elementwise functions by their names in an outline, rounded as generated code rounds them.
 */
public final class Functions {
  private interface Formula {
    float of(float a, float b);
  }

  private Functions() {}

  /** The work of applying a function to the first so many values of its operands. */
  public static IntConsumer of(String name, LaneMath math, float[][] operands, float[] out) {
    float[] a = operands[0];
    float[] b = operands[operands.length - 1];
    return switch (name) {
      case "EXP" -> n -> math.exp(a, out, n);
      case "EXPM1" -> n -> math.expm1(a, out, n);
      case "LOG" -> n -> math.log(a, out, n);
      case "TANH" -> n -> math.tanh(a, out, n);
      case "SIGMOID" -> n -> math.sigmoid(a, out, n);
      case "SOFTPLUS" -> n -> math.softplus(a, out, n);
      case "ERF" -> n -> math.erf(a, out, n);
      case "POW" -> n -> math.pow(a, b, out, n);
      case "GREATER" -> n -> math.greater(a, b, out, n);
      case "EQUAL" -> n -> math.equal(a, b, out, n);
      case "SELECT" -> n -> math.select(a, operands[1], b, out, n);
      default -> loop(formula(name), a, b, out);
    };
  }

  private static Formula formula(String name) {
    return switch (name) {
      case "ADD" -> Float::sum;
      case "SUBTRACT" -> (a, b) -> a - b;
      case "MULTIPLY" -> (a, b) -> a * b;
      case "DIVIDE" -> (a, b) -> a / b;
      case "MAX" -> Math::max;
      case "MIN" -> Math::min;
      case "NEGATE" -> (a, b) -> -a;
      case "ABS" -> (a, b) -> Math.abs(a);
      case "SQRT" -> (a, b) -> (float) Math.sqrt(a);
      case "RELU" -> (a, b) -> Math.max(a, 0f);
      case "POSITIVE" -> (a, b) -> LaneMath.positive(a);
      case "NON_ZERO" -> (a, b) -> LaneMath.nonZero(a);
      case "SIGN" -> (a, b) -> LaneMath.sign(a);
      default -> throw new IllegalArgumentException("no function is named " + name);
    };
  }

  private static IntConsumer loop(Formula formula, float[] a, float[] b, float[] out) {
    return n -> {
      for (int i = 0; i < n; i++) {
        out[i] = formula.of(a[i], b[i]);
      }
    };
  }
}
