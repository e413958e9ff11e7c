package dev.lockstep.kernels.internal.cuda.script;

import java.util.stream.LongStream;

/** A kernel's parameter, as 64-bit words. */
@FunctionalInterface
interface Argument {
  long[] words();

  /** The size of the tensors in it. */
  default long bytes() {
    return 0;
  }

  static Argument of(long... words) {
    return () -> words;
  }

  static Argument flag(boolean value) {
    return of(value ? 1 : 0);
  }

  /** A struct of this and then {@code next}. */
  default Argument and(Argument next) {
    return new Joined(this, next);
  }

  /** Two fields of a struct. */
  record Joined(Argument first, Argument second) implements Argument {
    @Override
    public long[] words() {
      return LongStream.concat(LongStream.of(first.words()), LongStream.of(second.words()))
          .toArray();
    }

    @Override
    public long bytes() {
      return first.bytes() + second.bytes();
    }
  }
}
