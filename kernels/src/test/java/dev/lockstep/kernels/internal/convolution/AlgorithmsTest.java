package dev.lockstep.kernels.internal.convolution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import dev.lockstep.kernels.internal.dnnl.Convolutions;
import dev.lockstep.kernels.internal.dnnl.Directions;
import dev.lockstep.kernels.internal.dnnl.Floats;
import dev.lockstep.kernels.internal.dnnl.Library;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Each rewrite gives what oneDNN's direct convolution gives, in all three directions. */
class AlgorithmsTest {
  private interface Algorithm {
    Directions of(Session session, Window window, long examples);
  }

  /** For the worst element, relative to the result's root mean square. */
  private static final double ROUNDING = 2e-5;

  /** Eight points magnify the rounding of a kernel gradient's long sums, to about 2.5e-5. */
  private static final double WINOGRAD_ROUNDING = 4e-5;

  @Property(seed = "1", tries = 60, shrinking = ShrinkingMode.OFF)
  void winogradMatches(@ForAll long seed) {
    Random random = new Random(seed);
    List<Axis> axes = new ArrayList<>(List.of(axis(random, random.nextInt(3, 8), 1, 1)));
    for (int rest = random.nextInt(1, 3); rest > 0; rest--) {
      axes.add(axis(random, random.nextInt(1, 4), random.nextInt(1, 3), 1));
    }
    Window window = new Window(random.nextInt(1, 20), random.nextInt(1, 20), 1, axes);
    assertThat(error(Winograd::new, false, window, random.nextInt(1, 40)))
        .isLessThan(WINOGRAD_ROUNDING);
  }

  @Property(seed = "1", tries = 100, shrinking = ShrinkingMode.OFF)
  void foldingMatches(@ForAll long seed) {
    Random random = new Random(seed);
    List<Axis> axes = new ArrayList<>();
    for (int rest = random.nextInt(3); rest > 0; rest--) {
      boolean dilated = random.nextBoolean();
      int stride = dilated ? 1 : random.nextInt(1, 3);
      axes.add(axis(random, random.nextInt(1, 4), stride, dilated ? 2 : 1));
    }
    axes.add(axis(random, random.nextInt(1, 6), 1, 1));
    Window window = new Window(random.nextInt(1, 6), random.nextInt(1, 6), 1, axes);
    assertThat(error(Folded::new, false, window, random.nextInt(1, 4))).isLessThan(ROUNDING);
  }

  @Example
  void winogradIsForWideLayersWithoutStrides() {
    Axis plain = new Axis(14, 14, 5, 1, 1, 2);
    Axis strided = new Axis(14, 7, 5, 2, 1, 1);
    assertThat(Winograd.pays(Window.of(32, 64, plain, plain), 64)).isTrue();
    assertThat(Winograd.pays(Window.of(1, 64, plain, plain), 64)).isFalse();
    assertThat(Winograd.pays(Window.of(32, 64, strided, strided), 64)).isFalse();
  }

  @Example
  void bfloat16RoundsTheOperandsOnly() {
    assumeTrue(Library.hasBfloat16(), "this CPU has no bfloat16 instructions");
    Axis axis = new Axis(9, 9, 3, 1, 1, 1);
    assertThat(error(Algorithms::choose, true, Window.of(5, 18, axis, axis), 3))
        .isBetween(1e-4, 3e-2);
  }

  /** A {@code valid} or a {@code same} axis. */
  private static Axis axis(Random random, int kernel, int stride, int dilation) {
    int span = (kernel - 1) * dilation + 1;
    int input = span + random.nextInt(12);
    if (random.nextBoolean()) {
      return new Axis(input, (input - span) / stride + 1, kernel, stride, dilation, 0);
    }
    int output = (input + stride - 1) / stride;
    int padding = Math.max((output - 1) * stride + span - input, 0) / 2;
    return new Axis(input, output, kernel, stride, dilation, padding);
  }

  private static double error(Algorithm algorithm, boolean narrow, Window window, int examples) {
    Library.load();
    int x = count(window, Axis::input, examples * window.channels());
    int y = count(window, Axis::output, examples * window.filters());
    int w = count(window, Axis::kernel, window.channels() * window.filters());
    try (Session plain = new Session(false);
        Session session = new Session(narrow)) {
      Directions fast = algorithm.of(session, window, examples);
      Directions direct = new Convolutions(plain, window, examples);
      return Math.max(
          difference(plain, fast.forward(), direct.forward(), x, w, y),
          Math.max(
              difference(plain, fast.toInput(), direct.toInput(), y, w, x),
              difference(plain, fast.toKernel(), direct.toKernel(), x, y, w)));
    }
  }

  private static double difference(
      Session session, Operation fast, Operation direct, int first, int second, int result) {
    long a = session.constant(gaussian(first, 1));
    long b = session.constant(gaussian(second, 2));
    float[] expected = run(session, direct, a, b, result);
    float[] actual = run(session, fast, a, b, result);
    double squares = 0;
    double worst = 0;
    for (int i = 0; i < result; i++) {
      squares += expected[i] * expected[i];
      worst = Math.max(worst, Math.abs(actual[i] - expected[i]));
    }
    return worst / Math.sqrt(squares / result);
  }

  private static float[] run(Session session, Operation operation, long a, long b, int length) {
    float[] result = new float[length];
    Arrays.fill(result, Float.NaN);
    long address = session.constant(result);
    operation.run(a, b, address);
    new Floats().at(address).get(result);
    return result;
  }

  private static float[] gaussian(int length, long seed) {
    Random random = new Random(seed);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) random.nextGaussian();
    }
    return values;
  }

  private static int count(Window window, ToLongFunction<Axis> size, long factor) {
    return (int) window.axes().stream().mapToLong(size).reduce(factor, (a, b) -> a * b);
  }
}
