package dev.lockstep.processor.internal.layers;

import dev.lockstep.Padding;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Window;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.lowering.Signal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A window as an annotation gives it: each list has one number for all axes, or one for each. */
record Sliding(List<Size> size, List<Size> strides, List<Size> dilation, Padding padding) {
  /** Lays the window over every axis of the input but the channels. */
  Window over(Signal input, Lowering lowering) {
    List<Size> positions = input.positions();
    List<Size> sizes = forEachAxis(size, "the window", input, lowering);
    List<Size> steps = forEachAxis(strides, "strides", input, lowering);
    List<Size> gaps = forEachAxis(dilation, "dilation", input, lowering);
    List<Size> spans =
        IntStream.range(0, positions.size())
            .mapToObj(axis -> Window.Axis.span(sizes.get(axis), gaps.get(axis)))
            .toList();
    List<Window.Axis> axes = new ArrayList<>();
    for (int axis = 0; axis < positions.size(); axis++) {
      if (padding == Padding.SAME) {
        axes.add(
            Window.Axis.same(
                positions.get(axis), sizes.get(axis), steps.get(axis), gaps.get(axis)));
      } else {
        lowering
            .requirements()
            .requireAtMost(
                spans.get(axis),
                positions.get(axis),
                Message.WINDOW_TOO_LARGE,
                lowering.subject(),
                spans,
                input);
        axes.add(
            Window.Axis.valid(
                positions.get(axis), sizes.get(axis), steps.get(axis), gaps.get(axis)));
      }
    }
    return new Window(axes);
  }

  private static List<Size> forEachAxis(
      List<Size> given, String what, Signal input, Lowering lowering) {
    int axes = input.rank() - 1;
    lowering
        .requirements()
        .require(
            Quantity.of(given.size() == 1 || given.size() == axes),
            Message.WINDOW_AXES,
            lowering.subject(),
            given.size(),
            what,
            input,
            axes == 1 ? "1 axis" : axes + " axes");
    return given.size() == 1 ? Collections.nCopies(axes, given.get(0)) : given;
  }
}
