package dev.lockstep.kernels.internal.replicas;

/**
 * What the user asked to run on.
 *
 * @param replicas 0 to let the device decide
 * @param threads over all replicas; 0 for every core
 */
public record Request(Kind device, int replicas, int threads, Arithmetic arithmetic) {
  /** The values of {@code --device}. */
  public enum Kind {
    AUTO,
    CPU,
    CUDA
  }

  /** The values of {@code --precision}. */
  public enum Arithmetic {
    FLOAT32,
    MIXED_FLOAT16,
    MIXED_BFLOAT16
  }
}
