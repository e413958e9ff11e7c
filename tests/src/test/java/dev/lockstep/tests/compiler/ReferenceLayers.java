package dev.lockstep.tests.compiler;

import static dev.lockstep.tests.compiler.Reference.known;

import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The plain loops behind {@link Reference}'s products, convolutions and pools. */
final class ReferenceLayers {
  /**
   * Within one example: a position of the output reads one of the input through a kernel's cell.
   */
  private record Tap(int output, int input, int cell) {}

  private ReferenceLayers() {}

  static double[] compute(Node node, double[][] in, int rows) {
    if (node.op() instanceof Op.Product) {
      List<Tap> taps = new ArrayList<>();
      for (int position = 0; position < positions(node); position++) {
        taps.add(new Tap(position, position, 0));
      }
      return convolve(node, taps, in[0], in[1], rows);
    } else if (node.op() instanceof Op.Convolution convolution) {
      return convolve(node, taps(convolution.window()), in[0], in[1], rows);
    } else if (node.op() instanceof Op.Pool pool) {
      return pool(node, pool, in[0], rows);
    }
    throw new AssertionError("no reference for " + node);
  }

  private static double[] convolve(Node node, List<Tap> taps, double[] x, double[] w, int rows) {
    int channels = channels(node.input(0));
    int filters = channels(node);
    int inputs = positions(node.input(0));
    int outputs = positions(node);
    double[] y = new double[rows * outputs * filters];
    for (int row = 0; row < rows; row++) {
      for (Tap tap : taps) {
        for (int c = 0; c < channels; c++) {
          for (int f = 0; f < filters; f++) {
            y[(row * outputs + tap.output) * filters + f] +=
                x[(row * inputs + tap.input) * channels + c]
                    * w[(tap.cell * channels + c) * filters + f];
          }
        }
      }
    }
    return y;
  }

  private static double[] pool(Node node, Op.Pool pool, double[] x, int rows) {
    boolean max = pool.pooling() == Op.Pooling.MAX;
    int channels = channels(node);
    int inputs = positions(node.input(0));
    int outputs = positions(node);
    List<Tap> taps = taps(pool.window());
    int[] cells = new int[outputs];
    taps.forEach(tap -> cells[tap.output]++);
    double[] y = new double[rows * outputs * channels];
    Arrays.fill(y, max ? Double.NEGATIVE_INFINITY : 0);
    for (int row = 0; row < rows; row++) {
      for (Tap tap : taps) {
        for (int c = 0; c < channels; c++) {
          int at = (row * outputs + tap.output) * channels + c;
          double value = x[(row * inputs + tap.input) * channels + c];
          y[at] = max ? Math.max(y[at], value) : y[at] + value / cells[tap.output];
        }
      }
    }
    return y;
  }

  private static List<Tap> taps(Window window) {
    List<Tap> taps = List.of(new Tap(0, 0, 0));
    for (Window.Axis axis : window.axes()) {
      List<Tap> longer = new ArrayList<>();
      for (Tap tap : taps) {
        for (int i = 0; i < known(axis.output()); i++) {
          for (int j = 0; j < known(axis.kernel()); j++) {
            int at = i * known(axis.stride()) + j * known(axis.dilation()) - known(axis.padding());
            if (at >= 0 && at < known(axis.input())) {
              longer.add(
                  new Tap(
                      tap.output * known(axis.output()) + i,
                      tap.input * known(axis.input()) + at,
                      tap.cell * known(axis.kernel()) + j));
            }
          }
        }
      }
      taps = longer;
    }
    return taps;
  }

  private static int channels(Node node) {
    return known(node.shape().channels());
  }

  private static int positions(Node node) {
    return known(node.shape().elements()) / channels(node);
  }
}
