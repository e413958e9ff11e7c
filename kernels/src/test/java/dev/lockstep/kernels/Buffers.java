package dev.lockstep.kernels;

/** Lets a test choose where its tensors lie. */
public final class Buffers {
  private Buffers() {}

  public static Buffer at(long offset, boolean batched, long elements) {
    Buffer buffer = new Buffer("", batched, elements);
    buffer.place(offset);
    return buffer;
  }
}
