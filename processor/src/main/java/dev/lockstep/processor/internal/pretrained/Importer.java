package dev.lockstep.processor.internal.pretrained;

import dev.lockstep.Activation;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Mistake;
import dev.lockstep.processor.internal.diagnostics.Suggestions;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.lowering.Resources;
import dev.lockstep.processor.internal.lowering.Signal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes an ONNX file's graph part of a model's. */
public final class Importer {
  private static final int OLDEST_OPERATOR_SET = 7;
  private static final int NAMES_SHOWN = 12;
  private static final Set<String> LINEAR = Set.of("Conv", "Gemm", "MatMul");
  private static final Set<String> CHANNELS_FIRST =
      Set.of(
          "Conv",
          "MaxPool",
          "AveragePool",
          "GlobalAveragePool",
          "GlobalMaxPool",
          "BatchNormalization");

  private final String path;
  private final Lowering lowering;
  private final OnnxFile file;
  private final Scope scope;

  private Importer(String path, Lowering lowering) {
    Resources resources = lowering.parts().resources;
    this.path = path;
    this.lowering = lowering;
    this.file = new OnnxFile(resources.read(path));
    this.scope = new Scope(file, new StoredArrays(resources, path), lowering);
  }

  /**
   * Applies the file at {@code path} to an input, up to the node {@code until} or else to its end.
   *
   * @throws Mistake if the file cannot be read or lowered, or does not fit the input
   */
  public static Signal lower(String path, String until, Signal input, Lowering lowering) {
    try {
      return new Importer(path, lowering).lower(until, input);
    } catch (Flaw flaw) {
      throw mistake(flaw, path, "its graph");
    }
  }

  /** A text from the file, fit for one line of a message. */
  static String shown(String text) {
    String line = text.replaceAll("[\\p{Cntrl}{}]", "?");
    return line.length() > 200 ? line.substring(0, 200) + "..." : line;
  }

  private Signal lower(String until, Signal input) {
    Flaw.requireSupported(
        file.operatorSet >= OLDEST_OPERATOR_SET, "the early operator set " + file.operatorSet);
    String result = result(until);
    List<Operation> operations = file.leadingTo(result);
    requireKnown(operations);
    enter(input, operations);
    for (Operation operation : operations) {
      try {
        scope.define(
            operation.outputs().get(0), Operators.lowering(scope, operation).orElseThrow().get());
      } catch (Flaw flaw) {
        throw mistake(flaw, path, "the " + operation.type() + " node \"" + operation.name() + "\"");
      }
    }
    if (!(scope.named(result) instanceof Flow output)) {
      throw Flaw.unsupported("a constant as its result");
    }
    boolean linear = file.producer(result).filter(last -> LINEAR.contains(last.type())).isPresent();
    return new Signal(output.node(), lowering.path(), linear ? Activation.LINEAR : null, null);
  }

  private String result(String until) {
    if (until.isEmpty()) {
      Flaw.requireSupported(file.outputs.size() == 1, "several outputs");
      return file.outputs.get(0);
    }
    return file.resultOf(until)
        .orElseThrow(() -> new Mistake(Message.ONNX_NODE, until, path, shown(instead(until))));
  }

  private String instead(String until) {
    List<String> outline = file.outline();
    List<String> last = outline.subList(Math.max(0, outline.size() - NAMES_SHOWN), outline.size());
    return Suggestions.nearest(until, file.names())
        .map(name -> "did you mean \"" + name + "\"?")
        .orElse("it ends with " + String.join(", ", last));
  }

  private void requireKnown(List<Operation> operations) {
    List<Operation> unknown =
        operations.stream().filter(each -> Operators.lowering(scope, each).isEmpty()).toList();
    if (!unknown.isEmpty()) {
      String types =
          unknown.stream().map(Operation::type).distinct().collect(Collectors.joining(", "));
      throw new Mistake(Message.ONNX_OPERATOR, path, shown(types), shown(unknown.get(0).name()));
    }
  }

  private void enter(Signal signal, List<Operation> operations) {
    Flaw.requireSupported(file.inputs.size() == 1, "several inputs");
    OnnxFile.Input input = file.inputs.get(0);
    int rank = input.shape().size() - 1;
    lowering
        .requirements()
        .require(
            Quantity.of(rank < 0 || rank == signal.rank()),
            Message.INPUT_RANK,
            lowering.subject(),
            "(" + rank + " axes, channels last)",
            signal,
            "give it the shape that " + path + " was made for");
    scope.define(
        input.name(),
        isChannelsFirst(input.name(), operations)
            ? Flow.channelsFirst(signal.node())
            : Flow.plain(signal.node()));
  }

  /** Whether the input reaches an operator that reads channels first, with its axes unchanged. */
  private static boolean isChannelsFirst(String input, List<Operation> operations) {
    Set<String> unchanged = new HashSet<>(Set.of(input));
    for (Operation operation : operations) {
      if (operation.inputs().stream().anyMatch(unchanged::contains)) {
        if (CHANNELS_FIRST.contains(operation.type())) {
          return true;
        } else if (!operation.type().matches("Transpose|Reshape|Flatten|MatMul|Shape|.*queeze")) {
          unchanged.add(operation.outputs().get(0));
        }
      }
    }
    return false;
  }

  private static Mistake mistake(Flaw flaw, String path, String part) {
    String reason = shown(String.valueOf(flaw.getMessage()));
    return flaw.damage
        ? new Mistake(Message.ONNX_DAMAGED, path, shown(part), reason)
        : new Mistake(Message.ONNX_FORM, shown(part), path, reason);
  }
}
