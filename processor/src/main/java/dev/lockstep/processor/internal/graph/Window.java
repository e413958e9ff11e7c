package dev.lockstep.processor.internal.graph;

import java.util.ArrayList;
import java.util.List;

/** How a convolution or a pool slides over each axis but the channels. */
public record Window(List<Axis> axes) {
  public Window {
    axes = List.copyOf(axes);
  }

  /**
   * Output {@code i} reads the inputs {@code i * stride + j * dilation - padding} for {@code j}
   * below {@code kernel}.
   */
  public record Axis(
      Size input, Size output, Size kernel, Size stride, Size dilation, Size padding) {

    /** Keras's {@code valid}. The caller checks that the {@link #span} fits the input. */
    public static Axis valid(Size input, Size kernel, Size stride, Size dilation) {
      Size output = input.minus(span(kernel, dilation)).plus(stride).dividedBy(stride);
      return new Axis(input, output, kernel, stride, dilation, Size.of(0));
    }

    /** Keras's {@code same}: an odd cell of padding goes at the end. */
    public static Axis same(Size input, Size kernel, Size stride, Size dilation) {
      Size output = input.plus(stride).minus(Size.ONE).dividedBy(stride);
      Size reach = output.minus(Size.ONE).times(stride).plus(span(kernel, dilation));
      Size padding = reach.minus(input).orZero().dividedBy(Size.of(2));
      return new Axis(input, output, kernel, stride, dilation, padding);
    }

    /** The axis whose transpose is Keras's transposed convolution of {@code length} cells. */
    public static Axis transposed(
        Size length, Size kernel, Size stride, Size dilation, boolean same) {
      Size overlap = span(kernel, dilation).minus(stride).orZero();
      Size enlarged = same ? length.times(stride) : length.times(stride).plus(overlap);
      return new Axis(
          enlarged,
          length,
          kernel,
          stride,
          dilation,
          same ? overlap.dividedBy(Size.of(2)) : Size.of(0));
    }

    public static Size span(Size kernel, Size dilation) {
      return kernel.minus(Size.ONE).times(dilation).plus(Size.ONE);
    }
  }

  Shape output(Size channels) {
    List<Size> sizes = new ArrayList<>(axes.stream().map(Axis::output).toList());
    sizes.add(channels);
    return Shape.batched(sizes);
  }
}
