package dev.lockstep.processor.internal.layers;

import dev.lockstep.Padding;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.graph.Operator;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Window;
import dev.lockstep.processor.internal.lowering.Attributes;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.lowering.Range;
import dev.lockstep.processor.internal.lowering.Signal;
import java.util.List;
import java.util.stream.Stream;

/** (positions..., channels) to (windows..., filters). */
final class Convolution implements Layer {
  private static final List<String> SHAPES =
      List.of("(length, channels)", "(height, width, channels)");

  private final int axes;
  private final Size filters;
  private final Sliding sliding;
  private final Affine affine;

  Convolution(int axes, Attributes attributes) {
    this.axes = axes;
    filters = attributes.size("filters");
    sliding =
        new Sliding(
            perAxis(attributes, "kernel"),
            perAxis(attributes, "strides"),
            perAxis(attributes, "dilation"),
            attributes.choice("padding", Padding.class));
    affine = new Affine(attributes);
    Quantity strided = exceedsOne(sliding.strides());
    Quantity dilated = exceedsOne(sliding.dilation());
    attributes.require(
        Range.both(strided, dilated).not(),
        "dilation",
        Message.CONFLICT,
        attributes.subject(),
        "strides",
        "dilation above 1");
  }

  @Override
  public Signal lower(Signal input, Lowering lowering) {
    lowering.requireRank(input, axes + 1, axes + 1, SHAPES.get(axes - 1));
    Window window = sliding.over(input, lowering);
    List<Size> kernelAxes =
        Stream.concat(
                window.axes().stream().map(Window.Axis::kernel),
                Stream.of(input.channels(), filters))
            .toList();
    return affine.lower(
        lowering, kernelAxes, kernel -> lowering.graph().convolve(input.node(), kernel, window));
  }

  @Override
  public boolean hasWeights() {
    return true;
  }

  private List<Size> perAxis(Attributes attributes, String name) {
    List<Size> sizes = attributes.sizes(name);
    attributes.require(
        Quantity.of(sizes.size() == 1 || sizes.size() == axes),
        name,
        Message.OUT_OF_RANGE,
        name + " of " + attributes.subject(),
        sizes,
        axes == 1 ? "one number" : "one number, or " + axes);
    return sizes;
  }

  private static Quantity exceedsOne(List<Size> sizes) {
    return Range.compare(Size.product(sizes).toQuantity(), Operator.GREATER, 1);
  }
}
