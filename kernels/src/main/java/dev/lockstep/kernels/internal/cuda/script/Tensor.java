package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.internal.cuda.driver.Format;

/** A dense tensor on the GPU; as an argument, the struct of this name in {@code tensors.cuh}. */
record Tensor(Region region, long count, Format format) implements Argument {
  static final Tensor NONE = new Tensor(() -> 0, 0, Format.FLOAT32);

  long address() {
    return region.address();
  }

  @Override
  public long bytes() {
    return count * format.bytes();
  }

  @Override
  public long[] words() {
    return new long[] {address(), format == Format.FLOAT32 ? 0 : 1};
  }
}
