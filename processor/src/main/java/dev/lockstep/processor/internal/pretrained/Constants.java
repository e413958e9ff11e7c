package dev.lockstep.processor.internal.pretrained;

import dev.lockstep.processor.internal.graph.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Folds the operators with which exporters spell constants and compute the shapes of reshapes. */
record Constants(Scope scope, Operation operation) {
  private static final Size BATCH = Size.of(Size.ROWS);

  /** Exporters fill only short lists, such as a padding's, and a few constants. */
  private static final int MOST_FILLED = 1 << 24;

  static int known(Size length) {
    return Operation.narrow(
        length.constant().orElseThrow(() -> Flaw.unsupported("a size that only a run knows")));
  }

  Value constant() {
    Flaw.requireSound(operation.attributes().size() == 1, "it has no value");
    String kind = operation.attributes().keySet().iterator().next();
    Proto value = operation.find(kind).orElseThrow();
    return switch (kind) {
      case "value" -> scope.arrays.decode(value.message(Operation.ATTRIBUTE_TENSOR));
      case "value_float" -> Array.scalar(operation.real(kind, 0));
      case "value_int" -> Array.scalar(operation.integer(kind, 0)).typed(true);
      case "value_floats" -> Array.of(value.reals(Operation.ATTRIBUTE_REALS));
      case "value_ints" -> Array.of(operation.integers(kind, List.of())).typed(true);
      default -> throw Flaw.unsupported(kind);
    };
  }

  Value shape() {
    List<Size> lengths = new ArrayList<>();
    if (scope.value(operation, 0) instanceof Flow flow) {
      lengths.add(BATCH);
      lengths.addAll(flow.shape());
    } else {
      lengths.addAll(Scope.sizes(scope.array(operation, 0).shape()));
    }
    int rank = lengths.size();
    int start = clamp(operation.integer("start", 0), rank);
    List<Size> part =
        lengths.subList(start, Math.max(start, clamp(operation.integer("end", rank), rank)));
    // A length that only a run knows is an error only if something reads it.
    return new Array(
        List.of(part.size()),
        true,
        index -> part.get(index).equals(BATCH) ? Array.BATCH : known(part.get(index)));
  }

  Value filled() {
    List<Integer> shape = scope.array(operation, 0).integers();
    Flaw.requireSupported(Array.count(shape) <= MOST_FILLED, "the shape " + shape);
    Array value =
        operation
            .find("value")
            .map(given -> scope.arrays.decode(given.message(Operation.ATTRIBUTE_TENSOR)))
            .orElse(Array.scalar(0));
    double only = value.only();
    return new Array(shape, value.whole(), index -> only);
  }

  Value gather() {
    Array from = scope.array(operation, 0);
    Array indices = scope.array(operation, 1);
    Flaw.requireSupported(from.rank() == 1, "a table of several axes");
    List<Double> picked = new ArrayList<>();
    for (int index : indices.integers()) {
      Flaw.requireSound(-from.count() <= index && index < from.count(), "it reads past the end");
      picked.add(from.raw(Math.floorMod(index, from.count())));
    }
    return Array.of(picked).typed(from.whole()).reshaped(indices.shape());
  }

  Value concat() {
    List<Double> joined = new ArrayList<>();
    for (int input = 0; input < operation.inputs().size(); input++) {
      Array part = scope.array(operation, input);
      Flaw.requireSupported(part.rank() == 1, "constants of several axes");
      IntStream.range(0, part.count()).mapToDouble(part::raw).forEach(joined::add);
    }
    return Array.of(joined).typed(scope.array(operation, 0).whole());
  }

  /** Truth values are floats here already. */
  Value cast() {
    int type = operation.integer("to", 0);
    boolean whole = type == StoredArrays.INT64 || type == StoredArrays.INT32;
    if (whole && scope.value(operation, 0) instanceof Array constant) {
      return constant.whole()
          ? constant
          : constant.combined(constant, (x, same) -> (long) x).typed(true);
    }
    Flaw.requireSupported(type == StoredArrays.FLOAT, "numbers that are not float32");
    Value value = scope.value(operation, 0);
    return value instanceof Array constant ? constant.typed(false) : value;
  }

  private static int clamp(int index, int rank) {
    return Math.max(0, Math.min(index < 0 ? index + rank : index, rank));
  }
}
