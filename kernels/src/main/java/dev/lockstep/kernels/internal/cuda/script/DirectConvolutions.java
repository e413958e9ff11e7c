package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;
import dev.lockstep.kernels.internal.cuda.libraries.Direction;

/** Convolutions as plain sums, for the shapes that cuDNN has no repeatable algorithm for. */
record DirectConvolutions(Script script, Window window) {
  /** Takes each tensor or its gradient, and writes the one that the direction names. */
  void convolve(Direction direction, Tensor input, Tensor kernel, Tensor output) {
    Argument shape = Argument.of(script.rows, window.channels(), window.filters(), window.groups());
    for (Window.Axis axis : Windows.withRank(window, 3).axes()) {
      shape = shape.and(Windows.argument(axis));
    }
    Argument[] arguments = {shape, input, kernel, output};
    switch (direction) {
      case FORWARD -> script.forEach("convolve", output.count(), arguments);
      case TO_INPUT -> script.forEach("convolve_to_input", input.count(), arguments);
      case TO_KERNEL ->
          script.launch(
              "convolve_to_kernel",
              Blocks.line((int) Math.min(kernel.count(), script.mostBlocks())),
              arguments);
    }
  }
}
