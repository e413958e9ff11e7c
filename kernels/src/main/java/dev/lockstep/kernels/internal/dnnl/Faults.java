package dev.lockstep.kernels.internal.dnnl;

import static dev.lockstep.kernels.internal.dnnl.Library.check;
import static org.bytedeco.dnnl.global.dnnl.*;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import org.bytedeco.dnnl.dnnl_primitive_desc;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/**
 * The convolutions for which oneDNN 3.11 prefers a kernel that gives wrong numbers, or writes out
 * of bounds. Each is passed over for the next that oneDNN offers.
 */
final class Faults {
  private static final int CHANNEL_BLOCK = 16;

  private Faults() {}

  static void avoidForward(Window window, dnnl_primitive_desc desc) {
    Axis last = window.axes().get(window.axes().size() - 1);
    if (window.channels() == window.groups() && last.output() == 1 && last.stride() > 1) {
      passOver("brg", desc);
    }
  }

  static void avoidToKernel(Window window, dnnl_primitive_desc desc) {
    boolean strided = window.axes().stream().anyMatch(axis -> axis.stride() > 1);
    if (strided && window.channels() / window.groups() % CHANNEL_BLOCK != 0) {
      passOver("jit_1x1", desc);
    }
    Axis depth = window.axes().get(0);
    boolean overhangs = depth.padding() > 0 && depth.input() < 2 * depth.kernel();
    if (window.axes().size() == 3 && depth.stride() > 1 && overhangs) {
      passOver("jit", desc);
    }
  }

  private static void passOver(String family, dnnl_primitive_desc desc) {
    while (name(desc).startsWith(family)) {
      check(dnnl_primitive_desc_next_impl(desc), "find a sound kernel");
    }
  }

  private static String name(dnnl_primitive_desc desc) {
    Pointer result = Pointer.calloc(1, Long.BYTES);
    try {
      check(dnnl_primitive_desc_query(desc, dnnl_query_impl_info_str, 0, result), "name a kernel");
      return new BytePointer(new PointerPointer<>(result).get()).getString();
    } finally {
      Pointer.free(result);
    }
  }
}
