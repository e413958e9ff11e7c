package dev.lockstep.kernels.internal.cuda.script;

import java.util.stream.LongStream;

/** A kernel's parameter, as 64-bit words. */
@FunctionalInterface
interface Argument {
  long[] words();

  static Argument of(long... words) {
    return () -> words;
  }

  static Argument flag(boolean value) {
    return of(value ? 1 : 0);
  }

  /** A struct of this and then {@code next}. */
  default Argument and(Argument next) {
    return () -> LongStream.concat(LongStream.of(words()), LongStream.of(next.words())).toArray();
  }
}
