package dev.lockstep.kernels.internal.threads;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;

/** Holds the thread that made it to one core, or lets it go. This works on Linux alone. */
final class Affinity {
  /** No core in particular. */
  static final int ANY = -1;

  /** Enough for the 8,192 cores that Linux allows. */
  private static final int WORDS = 128;

  private static final long BYTES = (long) WORDS * Long.BYTES;
  private static final int THIS_THREAD = 0;

  private final long[] usual = new long[WORDS];
  private final long[] one = new long[WORDS];
  private int held = ANY;

  /** The core that the calling thread is on, or {@link #ANY} where that cannot be told. */
  static int currentCore() {
    return Platform.isLinux() ? Libc.sched_getcpu() : ANY;
  }

  /** A system that refuses leaves the thread where it is, which only costs time. */
  void holdTo(int core) {
    if (core == held) {
      return;
    }
    if (held == ANY) {
      Libc.sched_getaffinity(THIS_THREAD, BYTES, usual);
    } else {
      one[held / Long.SIZE] = 0;
    }
    if (core != ANY) {
      one[core / Long.SIZE] = 1L << (core % Long.SIZE);
    }
    Libc.sched_setaffinity(THIS_THREAD, BYTES, core == ANY ? usual : one);
    held = core;
  }

  private static final class Libc {
    static {
      Native.register(Libc.class, NativeLibrary.getProcess());
    }

    private Libc() {}

    static native int sched_getcpu();

    static native int sched_getaffinity(int thread, long bytes, long[] cores);

    static native int sched_setaffinity(int thread, long bytes, long[] cores);
  }
}
