package dev.lockstep.kernels.internal.cuda.driver;

/** How a tensor's elements are stored; named as in {@code tensors.cuh}. */
public enum Format {
  FLOAT32,
  FLOAT16,
  BFLOAT16;

  public int bytes() {
    return this == FLOAT32 ? Float.BYTES : Short.BYTES;
  }
}
