package dev.lockstep.kernels.internal.memory;

import org.jspecify.annotations.Nullable;

/** Temporary native memory that grows to the largest need, which the first step reveals. */
public final class Workspace implements AutoCloseable {
  private @Nullable Arena arena;

  /** At least {@code bytes}. Growing loses the content. */
  public Arena reserve(long bytes) {
    if (arena == null || arena.bytes() < bytes) {
      close();
      arena = new Arena(bytes);
    }
    return arena;
  }

  @Override
  public void close() {
    if (arena != null) {
      arena.close();
      arena = null;
    }
  }
}
