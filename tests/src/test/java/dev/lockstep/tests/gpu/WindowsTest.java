package dev.lockstep.tests.gpu;

import static dev.lockstep.kernels.internal.replicas.Request.Arithmetic.FLOAT32;
import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.Initializer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.Step;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import dev.lockstep.kernels.internal.devices.Devices;
import dev.lockstep.kernels.internal.replicas.Replicas;
import dev.lockstep.kernels.internal.replicas.Request;
import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.gpu.standin.StandIn;
import dev.lockstep.tests.harness.Floats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Convolutions and pools of every rank, with uneven padding and groups, against the CPU's. */
@OnStandIn
class WindowsTest {
  private static final int ROWS = 2;
  private static final int CHANNELS = 6;

  /** More padding behind, more in front, and an input whose last cell no output reads. */
  private static final List<Axis> AXES =
      List.of(new Axis(5, 3, 2, 2, 1, 0), new Axis(4, 4, 4, 1, 1, 2), new Axis(6, 2, 2, 3, 1, 0));

  private static final List<Axis> DILATED =
      List.of(new Axis(5, 3, 2, 1, 2, 0), new Axis(5, 3, 3, 2, 2, 2), new Axis(4, 4, 2, 1, 3, 1));

  /** With every algorithm refused, Lockstep's own kernels take all three directions. */
  @ParameterizedTest
  @CsvSource({
    "1, 1, '', FLOAT32, 1e-5",
    "2, 6, '', FLOAT32, 1e-5",
    "3, 2, '', FLOAT32, 1e-5",
    "3, 3, channelsLast3d=0, FLOAT32, 1e-5",
    "3, 1, channelsLast3d=0, MIXED_FLOAT16, 2e-2",
    "1, 1, refusedAlgorithms=255, FLOAT32, 1e-5",
    "2, 6, refusedAlgorithms=255, FLOAT32, 1e-5",
    "3, 2, refusedAlgorithms=255, FLOAT32, 1e-5"
  })
  void allDirectionsMatch(
      int rank, int groups, String machine, Request.Arithmetic arithmetic, double tolerance) {
    StandIn.configure(machine);
    Window window = new Window(CHANNELS, CHANNELS, groups, AXES.subList(0, rank));

    assertMatchesTheCpu(window, arithmetic, tolerance);
  }

  /** cuDNN has no repeatable gradient of the input for these. */
  @ParameterizedTest
  @CsvSource({"0, 1, 4", "255, 2, 4", "255, 6, 12"})
  void dilatedVolumesMatch(int refused, int groups, int filters) {
    StandIn.configure("refusedAlgorithms=" + refused);

    assertMatchesTheCpu(new Window(CHANNELS, filters, groups, DILATED), FLOAT32, 1e-5);
  }

  @Test
  void afterARefusalTheNextAlgorithmIsTaken() {
    Window window = new Window(CHANNELS, CHANNELS, 1, AXES.subList(0, 2));
    StandIn.configure("refusedAlgorithms=2");
    assertMatchesTheCpu(window, FLOAT32, 1e-5);

    // Only if cuDNN is asked again does it matter that its later calls do nothing.
    StandIn.configure("refusedAlgorithms=2 fault=skip:cudnnConvolutionForward faultAfter=1");
    assertThatThrownBy(() -> assertMatchesTheCpu(window, FLOAT32, 1e-5))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("forward");
  }

  @Test
  void aFailureIsNoRefusal() {
    StandIn.configure("fault=fail:cudnnConvolutionBackwardData");
    Window window = new Window(CHANNELS, CHANNELS, 1, AXES.subList(0, 2));

    assertThatThrownBy(() -> run(window, Request.Kind.CUDA, FLOAT32))
        .hasMessageContaining("cuDNN cannot compute");
  }

  @Test
  void onlyTheSlowerKernelGetsAWarning() {
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("dev.lockstep");
    logger.setFilter(record -> !warnings.add(record.getMessage()));
    try {
      StandIn.configure("");
      run(new Window(CHANNELS, CHANNELS, 1, AXES), Request.Kind.CUDA, FLOAT32);
      assertThat(warnings).isEmpty();

      run(new Window(CHANNELS, 4, 1, DILATED), Request.Kind.CUDA, FLOAT32);
      assertThat(warnings).singleElement().asString().contains("TO_INPUT", "slower");
    } finally {
      logger.setFilter(null);
    }
  }

  private static void assertMatchesTheCpu(
      Window window, Request.Arithmetic arithmetic, double tolerance) {
    assertClose(
        run(window, Request.Kind.CUDA, arithmetic),
        run(window, Request.Kind.CPU, arithmetic),
        tolerance);
  }

  private static Map<String, Floats> run(
      Window window, Request.Kind device, Request.Arithmetic arithmetic) {
    Layout.Plan plan =
        Layout.plan((layout, values) -> new Sliding(layout, window), name -> 0, ROWS);
    Layout layout = plan.layout();
    Random random = new Random(1);
    float[][] batch =
        layout.ports().stream()
            .map(port -> Floats.gaussian(random, (int) port.count(ROWS)).values())
            .toArray(float[][]::new);
    float[][] outputs =
        layout.outputs().stream()
            .map(output -> new float[(int) output.count(ROWS)])
            .toArray(float[][]::new);
    float[] gradient = new float[(int) layout.gradients().get(0).elements()];
    try (Replicas replicas = Devices.place(new Request(device, 1, 1, arithmetic)).open(plan, 1)) {
      replicas.predict(batch, ROWS, outputs);
      replicas.read(layout.gradients().get(0), gradient);
    }
    Map<String, Floats> results =
        new HashMap<>(Map.of("toKernel", new Floats(gradient, gradient.length)));
    for (int i = 0; i < outputs.length; i++) {
      results.put(layout.outputs().get(i).name(), new Floats(outputs[i], outputs[i].length));
    }
    return results;
  }

  /** Predicts each operation's result, from an input and an output's gradient. */
  private static final class Sliding implements Step {
    private final Layout layout;
    private final List<Consumer<Device>> calls = new ArrayList<>();

    Sliding(Layout layout, Window window) {
      this.layout = layout;
      Buffer x = layout.input("x", CHANNELS * cells(window, Axis::input));
      Buffer dy = layout.input("dy", window.filters() * cells(window, Axis::output));
      long weights = cells(window, Axis::kernel) * CHANNELS / window.groups() * window.filters();
      Buffer kernel = layout.weight("kernel", true, Initializer.normal(0.1), weights);
      Buffer gradient = layout.gradient(kernel);
      calls.add(device -> device.convolveToKernel(window, x, dy, gradient));
      output("forward", dy, (device, out) -> device.convolve(window, x, kernel, out));
      output("toInput", x, (device, out) -> device.convolveToInput(window, dy, kernel, out));
      if (!window.axes().equals(DILATED)) {
        pool(window.grouped(1), x, dy);
      }
    }

    private void pool(Window pool, Buffer x, Buffer dy) {
      Buffer winners = layout.perExample(dy.elements(), 0, 0);
      output("max", dy, (device, out) -> device.maxPool(pool, x, out, winners));
      output("maxToInput", x, (device, out) -> device.maxPoolToInput(pool, dy, winners, out));
      output("average", dy, (device, out) -> device.averagePool(pool, x, out));
      output("averageToInput", x, (device, out) -> device.averagePoolToInput(pool, dy, out));
    }

    private void output(String name, Buffer like, BiConsumer<Device, Buffer> operation) {
      Buffer result = layout.perExample(like.elements(), 0, 0);
      layout.output(name, result, like.elements());
      calls.add(device -> operation.accept(device, result));
    }

    private static long cells(Window window, ToLongFunction<Axis> size) {
      return window.axes().stream().mapToLong(size).reduce(1, Math::multiplyExact);
    }

    @Override
    public void predict(Device device) {
      calls.forEach(call -> call.accept(device));
    }

    @Override
    public void train(Device device) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void evaluate(Device device) {
      throw new UnsupportedOperationException();
    }
  }
}
