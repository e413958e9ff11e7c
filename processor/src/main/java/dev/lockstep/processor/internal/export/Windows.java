package dev.lockstep.processor.internal.export;

import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Convolutions and pools in ONNX's operators, whose results are channels-first. */
record Windows(Template template, Tensors tensors) {
  String pool(Node node, Op.Pool pool) {
    String operator = pool.pooling() == Op.Pooling.MAX ? "MaxPool" : "AveragePool";
    return template.add(operator, attributes(pool.window()), tensors.whole(node.input(0), true));
  }

  String convolve(Node node, Op.Convolution convolution) {
    Window window = convolution.window();
    boolean forward = convolution.direction() == Op.Direction.FORWARD;
    Map<String, Object> attributes = attributes(window);
    attributes.put("dilations", each(window, Window.Axis::dilation));
    attributes.put("group", convolution.groups());
    if (!forward) {
      attributes.put("output_padding", each(window, axis -> unread(axis).orZero()));
    }
    return template.add(
        forward ? "Conv" : "ConvTranspose",
        attributes,
        tensors.whole(node.input(0), true),
        kernel(node.input(1)));
  }

  /** From {@code [window..., channels, filters]} to {@code [filters, channels, window...]}. */
  private String kernel(Node kernel) {
    int rank = kernel.shape().rank();
    List<Integer> order = new ArrayList<>(List.of(rank - 1, rank - 2));
    order.addAll(Tensors.range(rank - 2));
    return kernel.source().op() instanceof Op.Variable weight
        ? template.weight(weight.name(), kernel.shape().axes(), order)
        : tensors.transpose(tensors.whole(kernel, false), order);
  }

  private static Map<String, Object> attributes(Window window) {
    List<Size> pads = new ArrayList<>(each(window, Window.Axis::padding));
    pads.addAll(each(window, axis -> Size.of(0).minus(unread(axis)).orZero()));
    return new HashMap<>(
        Map.of(
            "kernel_shape", each(window, Window.Axis::kernel),
            "strides", each(window, Window.Axis::stride),
            "pads", pads));
  }

  /** The cells behind the last window; negative where that window reaches past the end. */
  private static Size unread(Window.Axis axis) {
    Size last = axis.output().minus(Size.ONE).times(axis.stride()).minus(axis.padding());
    return axis.input().minus(last.plus(Window.Axis.span(axis.kernel(), axis.dilation())));
  }

  private static List<Size> each(Window window, Function<Window.Axis, Size> part) {
    return window.axes().stream().map(part).toList();
  }
}
