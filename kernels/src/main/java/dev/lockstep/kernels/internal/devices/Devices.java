package dev.lockstep.kernels.internal.devices;

import dev.lockstep.kernels.internal.cpu.CpuPlacement;
import dev.lockstep.kernels.internal.dnnl.Library;
import dev.lockstep.kernels.internal.replicas.DeviceException;
import dev.lockstep.kernels.internal.replicas.Placement;
import dev.lockstep.kernels.internal.replicas.Request;

/** Turns what the user asked for into a place to run. */
public final class Devices {
  private Devices() {}

  /**
   * Chooses a device, without loading oneDNN.
   *
   * @throws DeviceException if the one asked for is not to be had
   */
  public static Placement place(Request request) {
    if (request.device() == Request.Kind.CUDA) {
      throw new DeviceException("this version of Lockstep runs on the CPU only; use --device cpu");
    }
    return CpuPlacement.of(request);
  }

  /** Loads the CPU's native code ahead of its use, which reports any failure. */
  public static void preload() {
    try {
      Library.load();
    } catch (DeviceException reportedOnOpening) {
      // A GPU run may never need it.
    }
  }
}
