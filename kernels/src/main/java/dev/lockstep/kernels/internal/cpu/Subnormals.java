package dev.lockstep.kernels.internal.cpu;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.lockstep.kernels.internal.memory.Arena;

/**
 * Makes one thread take floats below 1e-38 for zero while it computes. The momentum of every dead
 * unit decays to such a float and stays there, and Intel's CPUs take a hundred times as long over
 * each. This works on Linux x86-64, and does nothing elsewhere.
 */
final class Subnormals implements AutoCloseable {
  private static final boolean POSSIBLE =
      Platform.isLinux() && Platform.isIntel() && Platform.is64Bit();

  /** C's {@code fenv_t} has eight words. The last is MXCSR, the upper half of a long. */
  private static final int WORDS = 8;

  private static final int LAST_LONG = WORDS - 2;
  private static final long FLUSH_INPUTS_AND_RESULTS = 0x8040L << Integer.SIZE;

  private final Arena environment = new Arena(WORDS * Integer.BYTES);

  /** Must be followed by {@link #restore} on the same thread. */
  void flush() {
    if (POSSIBLE) {
      Libm.fegetenv(environment.address(0));
      long usual = environment.getLong(LAST_LONG);
      environment.putLong(LAST_LONG, usual | FLUSH_INPUTS_AND_RESULTS);
      Libm.fesetenv(environment.address(0));
      environment.putLong(LAST_LONG, usual);
    }
  }

  void restore() {
    if (POSSIBLE) {
      Libm.fesetenv(environment.address(0));
    }
  }

  @Override
  public void close() {
    environment.close();
  }

  private static final class Libm {
    static {
      Native.register(Libm.class, NativeLibrary.getProcess());
    }

    private Libm() {}

    static native int fegetenv(long address);

    static native int fesetenv(long address);
  }
}
