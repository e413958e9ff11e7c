package dev.lockstep.kernels.internal.dnnl;

import static dev.lockstep.kernels.internal.dnnl.Offers.passOver;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/**
 * The convolutions for which oneDNN 3.11 prefers a kernel that gives wrong numbers, or writes out
 * of bounds. Each is passed over for the next that oneDNN offers.
 */
final class Faults {
  private static final int CHANNEL_BLOCK = 16;

  private Faults() {}

  static void avoidForward(Window window, dnnl_primitive_desc desc) {
    Axis last = Axes.last(window);
    if (window.channels() == window.groups() && last.output() == 1 && last.stride() > 1) {
      passOver("brg", desc);
    }
  }

  static void avoidToKernel(Window window, dnnl_primitive_desc desc) {
    if (Axes.isStrided(window) && window.channels() / window.groups() % CHANNEL_BLOCK != 0) {
      passOver("jit_1x1", desc);
    }
    Axis depth = window.axes().get(0);
    boolean overhangs = depth.padding() > 0 && depth.input() < 2 * depth.kernel();
    if (window.axes().size() == 3 && depth.stride() > 1 && overhangs) {
      passOver("jit", desc);
    }
  }
}
