package dev.lockstep.processor.internal.trainer;

import static javax.lang.model.element.Modifier.PRIVATE;
import static javax.lang.model.element.Modifier.STATIC;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.transcript.Prediction;
import java.util.ArrayList;
import java.util.List;

/** Writes the method that says what a model predicts, for one run's hyperparameters. */
final class ComputationWriter {
  /** Keeps a constant within a class file's 65,535 bytes, at three bytes a character. */
  private static final int PART_LENGTH = 20_000;

  private ComputationWriter() {}

  static MethodSpec write(Prediction prediction, Expressions expressions) {
    String text = String.join("\n", prediction.lines());
    List<CodeBlock> parts = new ArrayList<>();
    for (int start = 0; start < text.length(); start += PART_LENGTH) {
      parts.add(
          CodeBlock.of("$S", text.substring(start, Math.min(text.length(), start + PART_LENGTH))));
    }
    List<CodeBlock> arguments = new ArrayList<>();
    arguments.add(CodeBlock.of("$T.of($L)", List.class, CodeBlock.join(parts, ",\n")));
    for (Quantity value : prediction.values()) {
      boolean truth = value.type() == Quantity.Type.BOOLEAN;
      arguments.add(
          expressions.of(
              truth ? value.select(Quantity.of(1), Quantity.of(0)) : value, Quantity.Type.DOUBLE));
    }
    return MethodSpec.methodBuilder("computation")
        .addModifiers(PRIVATE, STATIC)
        .returns(Api.COMPUTATION)
        .addParameter(Api.VALUES, "values")
        .addStatement("return $T.of(\n$L)", Api.COMPUTATION, CodeBlock.join(arguments, ",\n"))
        .build();
  }
}
