package dev.lockstep;

/** How a window treats the edges of its input. */
public enum Padding {
  /** Windows stay inside the input, so the result shrinks. */
  VALID,
  /** The input is padded so that the result has its size divided by the stride, rounded up. */
  SAME
}
