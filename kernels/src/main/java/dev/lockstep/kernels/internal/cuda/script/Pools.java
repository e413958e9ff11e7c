package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;
import java.util.stream.Stream;

/** Pools and their gradients. cuDNN's do not repeat bit for bit, and pad both sides alike. */
record Pools(Script script, Window window) {
  void max(Buffer input, Buffer output, Tensor winners) {
    slide("max_pool", output, tensor(input), tensor(output), winners);
  }

  void maxToInput(Buffer outputGradient, Buffer winners, Buffer gradient) {
    slide("max_pool_to_input", gradient, tensor(outputGradient), tensor(winners), tensor(gradient));
  }

  void average(Buffer input, Buffer output) {
    slide("average_pool", output, tensor(input), tensor(output));
  }

  void averageToInput(Buffer outputGradient, Buffer gradient) {
    slide("average_pool_to_input", gradient, tensor(outputGradient), tensor(gradient));
  }

  private Tensor tensor(Buffer buffer) {
    int unused = Products.size(buffer.count(script.rows));
    return script.tensor(buffer);
  }

  /** A thread takes four channels of the result. */
  private void slide(String kernel, Buffer result, Tensor... tensors) {
    Argument shape = Argument.of(script.rows, window.channels());
    for (Window.Axis axis : Windows.withRank(window, 3).axes()) {
      shape = shape.and(Windows.argument(axis));
    }
    long positions = result.count(script.rows) / window.channels();
    script.forEach(
        kernel,
        positions * Blocks.toCover(window.channels(), 4),
        Stream.concat(Stream.of(shape), Stream.of(tensors)).toArray(Argument[]::new));
  }
}
