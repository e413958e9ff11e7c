package dev.lockstep.kernels.internal.environment;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;

/** The process's environment as C sees it. A variable that the user has set is left as it is. */
public final class NativeEnvironment {
  private NativeEnvironment() {}

  /**
   * Comes before MPI or NCCL is loaded. Their network transports would otherwise take over the
   * signals that a JVM needs in normal running.
   */
  public static void keepSignals() {
    setDefault("UCX_ERROR_SIGNALS", "");
    setDefault("IPATH_NO_BACKTRACE", "1");
    setDefault("HFI_NO_BACKTRACE", "1");
  }

  public static void setDefault(String name, String value) {
    if (!Platform.isWindows()) {
      NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
          .getFunction("setenv")
          .invokeInt(new Object[] {name, value, 0});
    }
  }
}
