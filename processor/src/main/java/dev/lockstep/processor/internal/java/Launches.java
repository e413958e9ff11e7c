package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.CodeBlock;
import dev.lockstep.processor.internal.cuda.Signature;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Writes the start of a kernel's method, which hands the work to its CUDA twin on a GPU. */
final class Launches {
  private Launches() {}

  /** {@code parameters} has the Java names of each owner's. */
  static CodeBlock write(Signature signature, Map<Integer, List<String>> parameters) {
    CodeBlock.Builder call =
        CodeBlock.builder()
            .add(
                "gpu.kernel($S, $T.$L, height, width)",
                signature.name(),
                Api.SPLIT,
                signature.split());
    for (Signature.Argument argument : signature.arguments()) {
      call.add(
          "$Z.$L($L)",
          argument.role().name().toLowerCase(Locale.ROOT),
          String.join(", ", parameters.get(argument.owner())));
    }
    return CodeBlock.builder()
        .beginControlFlow("if (device instanceof $T gpu)", Api.GPU)
        .addStatement("$L$Z.launch()", call.build())
        .addStatement("return")
        .endControlFlow()
        .build();
  }
}
