package dev.lockstep.kernels.internal.cuda.machine;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Runs native code on a thread that Linux forbids to change signal handlers. While NVRTC starts up,
 * it would answer SIGTERM and Ctrl-C itself, by exiting with 4 and running no shutdown hook. No
 * option turns that off, and a signal may reach any thread, so masking it here would not help.
 */
final class SignalGuard {
  /** What a compiler gets as a program of its own. */
  private static final long STACK_BYTES = 8 << 20;

  private static final int PR_SET_SECCOMP = 22;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final long SECCOMP_MODE_FILTER = 2;
  private static final long RT_SIGACTION = Platform.isARM() ? 134 : 13;

  /** Each word is a {@code sock_filter}: from the top, an operand, two jumps and an opcode. */
  private static final long[] FILTER = {
    0x20, // Load the number of the system call.
    RT_SIGACTION << 32 | 0x01_00_0015, // Skip one instruction unless it is this one.
    0x0005_0001L << 32 | 0x06, // Fail with EPERM.
    0x7fff_0000L << 32 | 0x06 // Allow.
  };

  private SignalGuard() {}

  static <T> T call(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(
              () -> {
                if (Platform.isLinux()) {
                  restrictThisThread();
                }
                return work.get();
              },
              task -> new Thread(null, task, "lockstep-nvrtc", STACK_BYTES).start())
          .join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** The restriction ends with the thread. A kernel without seccomp leaves it unrestricted. */
  private static void restrictThisThread() {
    Function prctl = Function.getFunction(Platform.C_LIBRARY_NAME, "prctl");
    try (Memory filter = new Memory((long) FILTER.length * Long.BYTES)) {
      filter.write(0, FILTER, 0, FILTER.length);
      long[] program = {FILTER.length, Pointer.nativeValue(filter)};
      prctl.invokeInt(new Object[] {PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L});
      prctl.invokeInt(new Object[] {PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0L, 0L});
    }
  }
}
