package dev.lockstep.kernels.internal.dnnl;

/** The three directions of one convolution, for a fixed number of examples. */
public interface Directions {
  /** Runs as {@code (input, kernel, output)}. */
  Operation forward();

  /** Runs as {@code (outputGradient, kernel, inputGradient)}. */
  Operation toInput();

  /** Runs as {@code (input, outputGradient, kernelGradient)}. */
  Operation toKernel();
}
