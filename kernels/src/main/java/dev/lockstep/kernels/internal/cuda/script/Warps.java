package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.cuda.driver.Format;

/** Resamples images, and spreads their gradient back. */
record Warps(Script script, long height, long width, Buffer motions) {
  void forward(Buffer images, Buffer output) {
    launch("warp", script.rows * height * width, images, script.tensor(output));
  }

  /** The sums are taken in float32, whatever the format of the gradient. */
  void toInput(Buffer outputGradient, Buffer gradient) {
    if (script.rows > 0) {
      Tensor sums = script.temporary(gradient.count(script.rows), Format.FLOAT32);
      script.clear(sums);
      launch("warp_to_input", script.rows * channels(gradient), outputGradient, sums);
      script.convert(sums, script.tensor(gradient));
    }
  }

  private void launch(String kernel, long tasks, Buffer from, Tensor to) {
    script.forEach(
        kernel,
        tasks,
        Argument.of(script.rows, height, width, channels(from)),
        script.tensor(motions),
        script.tensor(from),
        to);
  }

  private long channels(Buffer images) {
    return images.elements() / (height * width);
  }
}
