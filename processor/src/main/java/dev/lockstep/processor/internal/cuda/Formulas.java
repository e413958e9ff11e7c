package dev.lockstep.processor.internal.cuda;

import dev.lockstep.processor.internal.graph.Elementwise;
import java.util.List;
import java.util.Locale;

/** Numbers and elementwise functions in C++. */
final class Formulas {
  private Formulas() {}

  /** Each operand is a name, an element or a {@link #literal}. */
  static String of(Elementwise function, List<String> operands) {
    return switch (function) {
      case ADD -> String.join(" + ", operands);
      case SUBTRACT -> String.join(" - ", operands);
      case MULTIPLY -> String.join(" * ", operands);
      case DIVIDE -> String.join(" / ", operands);
      case NEGATE -> "-" + operands.get(0);
      default ->
          "op::%s(%s)"
              .formatted(function.name().toLowerCase(Locale.ROOT), String.join(", ", operands));
    };
  }

  static String literal(float value) {
    int bits = Float.floatToIntBits(value);
    if (!Float.isFinite(value)) {
      return "__uint_as_float(0x" + Integer.toHexString(bits) + "u)";
    }
    return bits < 0 ? "(" + value + "f)" : value + "f";
  }
}
