package dev.lockstep.kernels.internal.convolution;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import java.util.function.ToLongFunction;

/** A convolution's three directions by their definition, in doubles. */
record PlainSums(Window window, int examples) {
  /** One term of the sum, by its places in the input, the kernel and the output. */
  private interface Term {
    void at(int x, int w, int y);
  }

  int inputs() {
    return examples * cells(Axis::input) * (int) window.channels();
  }

  int weights() {
    return cells(Axis::kernel) * (int) (window.channels() / window.groups() * window.filters());
  }

  int outputs() {
    return examples * cells(Axis::output) * (int) window.filters();
  }

  double[] forward(float[] input, float[] kernel) {
    double[] output = new double[outputs()];
    forEachTerm((x, w, y) -> output[y] += (double) input[x] * kernel[w]);
    return output;
  }

  double[] toInput(float[] output, float[] kernel) {
    double[] input = new double[inputs()];
    forEachTerm((x, w, y) -> input[x] += (double) output[y] * kernel[w]);
    return input;
  }

  double[] toKernel(float[] input, float[] output) {
    double[] kernel = new double[weights()];
    forEachTerm((x, w, y) -> kernel[w] += (double) input[x] * output[y]);
    return kernel;
  }

  private void forEachTerm(Term term) {
    for (int example = 0; example < examples; example++) {
      walk(0, example, 0, example, term);
    }
  }

  private void walk(int depth, long x, long w, long y, Term term) {
    if (depth == window.axes().size()) {
      acrossChannels((int) x, (int) w, (int) y, term);
      return;
    }
    Axis axis = window.axes().get(depth);
    for (long to = 0; to < axis.output(); to++) {
      for (long cell = 0; cell < axis.kernel(); cell++) {
        long from = to * axis.stride() + cell * axis.dilation() - axis.padding();
        if (0 <= from && from < axis.input()) {
          long kernelCell = w * axis.kernel() + cell;
          walk(depth + 1, x * axis.input() + from, kernelCell, y * axis.output() + to, term);
        }
      }
    }
  }

  private void acrossChannels(int x, int w, int y, Term term) {
    int channels = (int) window.channels();
    int filters = (int) window.filters();
    int perGroup = channels / (int) window.groups();
    for (int filter = 0; filter < filters; filter++) {
      int first = filter / (filters / (int) window.groups()) * perGroup;
      for (int channel = 0; channel < perGroup; channel++) {
        int weight = (w * perGroup + channel) * filters + filter;
        term.at(x * channels + first + channel, weight, y * filters + filter);
      }
    }
  }

  private int cells(ToLongFunction<Axis> size) {
    return (int) window.axes().stream().mapToLong(size).reduce(1, (a, b) -> a * b);
  }
}
