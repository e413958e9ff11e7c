package dev.lockstep.processor.internal.description;

import dev.lockstep.processor.internal.diagnostics.Place;

/** The classes that a model can refer to, whether they are in source or in jars. */
public interface Library {
  /**
   * The description of a class.
   *
   * @throws Mistake if the class is in a jar that does not carry one that this version can read
   */
  Description describe(String name);

  /**
   * The bytes of a file that the class at {@code user} names.
   *
   * @throws Mistake if it cannot be read
   */
  byte[] read(String file, Place user);
}
