package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides which tensors mixed precision keeps in 16 bits: the activations, and their gradients,
 * that enter or leave a product. A buffer holds several tensors in turn, and stays in float32 if
 * any of them lies between the last product and a score or an output.
 */
final class Narrowing {
  private final Set<Buffer> atProducts = new HashSet<>();
  private final Set<Buffer> exact = new HashSet<>();

  /** Of the tensors that are alive, those that a product reads, and those that a result does. */
  private final Set<Buffer> operands = new HashSet<>();

  private final Set<Buffer> scored = new HashSet<>();

  private Narrowing() {}

  static Set<Buffer> of(List<Operation> operations, List<Buffer> outputs) {
    Narrowing walk = new Narrowing();
    for (Buffer output : outputs) {
      walk.keepExact(output, operations);
    }
    for (int i = operations.size() - 1; i >= 0; i--) {
      walk.undo(operations.get(i));
    }
    return walk.atProducts.stream()
        .filter(buffer -> buffer.batched() && buffer.name().isEmpty())
        .filter(buffer -> !walk.exact.contains(buffer))
        .collect(Collectors.toSet());
  }

  /** An output is another name for the last tensor that was written to its place. */
  private void keepExact(Buffer output, List<Operation> operations) {
    operations.stream()
        .flatMap(operation -> operation.writes().stream())
        .filter(written -> written.offset() == output.offset())
        .reduce((earlier, later) -> later)
        .ifPresent(
            last -> {
              exact.add(last);
              scored.add(last);
            });
  }

  private void undo(Operation operation) {
    if (operation.kind() == Operation.Kind.PRODUCT) {
      operation.writes().forEach(scored::remove);
      operation.writes().forEach(operands::remove);
      operands.addAll(operation.reads());
      atProducts.addAll(operation.reads());
      atProducts.addAll(operation.writes());
      return;
    }
    boolean scores = operation.kind() == Operation.Kind.SCORE;
    for (Buffer written : operation.writes()) {
      boolean isOperand = operands.remove(written);
      if (scored.remove(written) && !isOperand && written.batched()) {
        exact.add(written);
        scores = true;
      }
    }
    if (scores) {
      scored.addAll(operation.reads());
    }
  }
}
