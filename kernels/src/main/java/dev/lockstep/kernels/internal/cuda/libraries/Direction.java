package dev.lockstep.kernels.internal.cuda.libraries;

/** Of an input, a kernel and an output, which is computed from the other two. */
public enum Direction {
  FORWARD,
  TO_INPUT,
  TO_KERNEL
}
