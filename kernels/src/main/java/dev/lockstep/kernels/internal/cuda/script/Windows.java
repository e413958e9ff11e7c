package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Windows in the forms that cuDNN and the kernels of {@code operations.cu} take. */
final class Windows {
  private static final Axis POINT = new Axis(1, 1, 1, 1, 1, 0);

  private Windows() {}

  /** The same window with at least {@code rank} axes. */
  static Window withRank(Window window, int rank) {
    List<Axis> axes =
        new ArrayList<>(Collections.nCopies(Math.max(0, rank - window.axes().size()), POINT));
    axes.addAll(window.axes());
    return new Window(window.channels(), window.filters(), window.groups(), List.copyOf(axes));
  }

  /** The struct {@code Axis}. */
  static Argument argument(Axis axis) {
    return Argument.of(
        axis.input(), axis.output(), axis.kernel(), axis.stride(), axis.padding(), axis.dilation());
  }

  /** The same convolution with even padding, of an input that has been given the rest as zeros. */
  static Window symmetric(Window window) {
    return new Window(
        window.channels(),
        window.filters(),
        window.groups(),
        window.axes().stream().map(Windows::symmetric).toList());
  }

  private static Axis symmetric(Axis axis) {
    long reach = (axis.kernel() - 1) * axis.dilation() + 1;
    long room = axis.input() + 2 * axis.padding() - reach;
    if (room >= 0 && room / axis.stride() + 1 == axis.output()) {
      return axis;
    }
    long padding = Math.min(axis.padding(), axis.paddingAfter());
    long input = (axis.output() - 1) * axis.stride() + reach - 2 * padding;
    return new Axis(input, axis.output(), axis.kernel(), axis.stride(), axis.dilation(), padding);
  }
}
