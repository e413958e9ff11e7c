package dev.lockstep.processor.internal.elaboration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.processor.internal.description.Note;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.layers.Layer;
import dev.lockstep.processor.internal.transcript.Argument;
import dev.lockstep.processor.internal.transcript.Transcript;
import java.util.ArrayList;
import java.util.List;

/** Puts a layer into the transcript. */
final class LayerSteps {
  private LayerSteps() {}

  /** An activation is a step of its own, as it would be under {@code @Activate}. */
  static int add(
      Elaboration run,
      String path,
      Note note,
      Elaboration.Reading<Layer> layer,
      int input,
      Quantity trainable) {
    List<Argument> arguments = new ArrayList<>(List.of(new Argument.Result(input)));
    String activation = "";
    for (Argument argument : layer.arguments()) {
      if (argument instanceof Argument.Word word && word.name().equals("activation")) {
        activation = word.text();
      } else if (argument instanceof Argument.Word word && note.name().equals("Pretrained")) {
        // A file counts by its content, wherever it lies, and a node's name may be any text.
        boolean file = word.name().equals("value");
        byte[] content = file ? run.parts.resources.read(word.text()) : word.text().getBytes(UTF_8);
        arguments.add(new Argument.Word(word.name(), Transcript.hash(content)));
      } else {
        arguments.add(argument);
      }
    }
    if (layer.value().hasWeights()) {
      arguments.add(new Argument.Word("weights", path));
      arguments.add(new Argument.Numbers("trainable", List.of(trainable), ""));
    }
    int step = run.transcript.add(path, "@" + note.name(), arguments);
    return activation.isEmpty()
        ? step
        : run.transcript.add(
            path,
            "@Activate",
            List.of(new Argument.Result(step), new Argument.Word("value", activation)));
  }
}
