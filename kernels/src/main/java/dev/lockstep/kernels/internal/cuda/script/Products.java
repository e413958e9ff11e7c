package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.internal.cuda.libraries.Blas.Matrix;
import dev.lockstep.kernels.internal.cuda.libraries.Direction;
import dev.lockstep.kernels.internal.failure.DeviceException;
import java.util.List;

/** The three products of a dense layer. */
record Products(Script script, Product product) {
  /** Takes the operands in the order of {@link Device}. */
  void multiply(Direction direction, Buffer first, Buffer second, Buffer result) {
    Tensor c = script.tensor(result);
    int rows = size(product.positions() * script.rows);
    int inputs = size(product.inputs());
    int units = size(product.units());
    if (rows == 0) {
      script.clear(c);
      return;
    }
    Tensor a = narrowed(first);
    Tensor b = narrowed(second);
    script.call(
        List.of(a, b, c),
        () ->
            script.station.blas.multiply(
                direction == Direction.TO_KERNEL ? inputs : rows,
                direction == Direction.TO_INPUT ? inputs : units,
                switch (direction) {
                  case FORWARD -> inputs;
                  case TO_INPUT -> units;
                  case TO_KERNEL -> rows;
                },
                matrix(a, direction == Direction.TO_KERNEL),
                matrix(b, direction == Direction.TO_INPUT),
                matrix(c, false)));
  }

  private Tensor narrowed(Buffer operand) {
    Tensor tensor = script.tensor(operand);
    if (tensor.format() == script.narrow()) {
      return tensor;
    }
    return script.copyOf(
        operand, Products.class, tensor.count(), script.narrow(), to -> script.convert(tensor, to));
  }

  private static Matrix matrix(Tensor tensor, boolean transposed) {
    return new Matrix(tensor.address(), tensor.format(), transposed);
  }

  /** The libraries, and the kernels that slide windows, count in 32 bits. */
  static int size(long count) {
    if (count > Integer.MAX_VALUE) {
      throw new DeviceException(
          "a layer spans %s values, and a GPU takes fewer than 2^31; lower the batch size"
              .formatted(count));
    }
    return (int) count;
  }
}
