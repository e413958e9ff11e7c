package dev.lockstep.processor.internal.trainer;

import com.palantir.javapoet.CodeBlock;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.graph.Quantity.Symbol;
import java.util.HashSet;
import java.util.Set;

/** Prints quantities as Java that reads hyperparameters from a variable named {@code values}. */
final class Expressions {
  private final Set<Symbol> symbols = new HashSet<>();

  CodeBlock of(Quantity quantity, Quantity.Type type) {
    boolean widens = quantity.type().compareTo(type) <= 0;
    return CodeBlock.of("$L", (widens ? quantity : quantity.cast(type)).toJava(this::read));
  }

  /** The symbols that were printed. */
  Set<Symbol> symbols() {
    return symbols;
  }

  private String read(Symbol symbol) {
    symbols.add(symbol);
    String value = CodeBlock.of("values.get($S)", symbol.name()).toString();
    return switch (symbol.type()) {
      case DOUBLE -> value;
      case BOOLEAN -> "(" + value + " != 0)";
      case INT, LONG, FLOAT -> "(" + symbol.type().keyword() + ") " + value;
    };
  }
}
