package dev.lockstep.processor.internal.lowering;

import dev.lockstep.processor.internal.diagnostics.Mistake;

/** The files that a model names. */
@FunctionalInterface
public interface Resources {
  /**
   * The bytes at a path, or of a {@code classpath:} name.
   *
   * @throws Mistake if they cannot be read
   */
  byte[] read(String name);
}
