package dev.lockstep.tests.onnx;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static dev.lockstep.tests.onnx.Backbones.model;
import static dev.lockstep.tests.onnx.Backbones.pretrained;
import static dev.lockstep.tests.onnx.Network.INPUT;

import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Safetensors;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** A file gives ONNX Runtime's numbers, with the channels of its input and its result last. */
class PretrainedAxesTest {
  private static final List<Integer> IMAGE = List.of(3, 8, 8);

  @TestFactory
  Stream<DynamicTest> theInputIsTakenChannelsLast() {
    Function<Network, String> dense = n -> n.linear(n.add("Flatten", INPUT), 192, 4);
    Function<Network, String> cube = n -> n.linear(n.add("Flatten", INPUT), 64, 4);
    Function<Network, String> grey =
        n -> {
          String mean = n.add("ReduceMean", Map.of("keepdims", 0), INPUT, n.integers(1));
          return n.conv(n.add("Unsqueeze", mean, n.integers(1)), 1, 2, 3, 1, 1);
        };
    Function<Network, String> viewed =
        n -> n.conv(n.add("Reshape", INPUT, n.integers(-1, 1, 6, 6)), 1, 2, 3, 1, 1);
    Function<Network, String> turned = n -> n.conv(transpose(n, INPUT, 3, 1, 2), 4, 2, 3, 1, 1);
    String stated = ", channels = Pretrained.Channels.";
    return Trial.holdToOnnxRuntime(
        List.of(
            new Trial("Flatten, Linear", file(IMAGE, dense), 1, 0),
            new Trial("Flatten, Linear, channels last", file(List.of(8, 8, 3), dense), 0, 0),
            new Trial("mean(1).unsqueeze(1)", file(IMAGE, grey), 1, 1),
            new Trial("a square without channels", file(List.of(6, 6), viewed), 0, 1),
            new Trial("a cube that is transposed", file(List.of(4, 4, 4), turned), 0, 1),
            new Trial(
                "a square of features",
                file(List.of(4, 4), n -> n.add("MatMul", INPUT, n.weight(4, 3))),
                0,
                0),
            new Trial("a cube, FIRST", file(List.of(4, 4, 4), cube), 1, 0, stated + "FIRST"),
            new Trial("a cube, LAST", file(List.of(4, 4, 4), cube), 0, 0, stated + "LAST")));
  }

  @TestFactory
  Stream<DynamicTest> theResultHasItsChannelsLastAndTheRestInTheFilesOrder() {
    return Trial.holdToOnnxRuntime(
        List.of(
            ending("height and width swapped", 1, (n, x) -> transpose(n, x, 1, 3, 2)),
            ending("channels moved last", 3, (n, x) -> transpose(n, x, 2, 3, 1)),
            ending("axes reversed", 3, (n, x) -> transpose(n, x, 3, 2, 1)),
            ending("channels in the middle", 2, (n, x) -> transpose(n, x, 3, 1, 2)),
            ending("a view back", 1, (n, x) -> view(n, n.add("Flatten", x), 4, 8, 8)),
            ending("positions merged", 1, (n, x) -> view(n, x, 4, 64)),
            ending("channels split", 1, (n, x) -> view(n, x, 2, 16, 8)),
            ending("tokens", 2, (n, x) -> transpose(n, view(n, x, 4, 64), 2, 1)),
            ending("boxes", 2, (n, x) -> view(n, transpose(n, x, 2, 3, 1), 128, 2)),
            ending("a map", 0, (n, x) -> n.add("Squeeze", n.conv(x, 4, 1, 1, 1, 1), n.integers(1))),
            ending(
                "one channel viewed last",
                3,
                (n, x) -> view(n, n.conv(x, 4, 1, 1, 1, 1), 8, 8, 1))));
  }

  @TestFactory
  Stream<DynamicTest> lessCommonFormsAreImported() throws IOException {
    List<Trial> trials = new ArrayList<>();
    Map<String, ?> counting =
        Map.of("kernel_shape", List.of(3, 3), "pads", List.of(1, 1, 1, 1), "count_include_pad", 1);
    Map<String, ?> lower = Map.of("auto_pad", "SAME_LOWER");
    trials.add(ending("counted padding", 1, (n, x) -> n.add("AveragePool", counting, x)));
    trials.add(ending("SAME_LOWER", 1, (n, x) -> n.add("Conv", lower, x, n.weight(2, 4, 2, 4))));
    trials.add(
        ending(
            "a scalar bias",
            0,
            (n, x) -> n.add("Gemm", n.add("Flatten", x), n.weight(256, 3), n.constant(2))));
    trials.add(
        ending(
            "Squeeze without axes", 0, (n, x) -> n.add("Squeeze", n.add("GlobalAveragePool", x))));
    trials.add(
        ending(
            "Pad before a pool",
            1,
            (n, x) -> {
              String padded = n.add("Pad", x, n.integers(0, 0, 0, 0, 0, 0, 1, 1));
              return n.add("MaxPool", Map.of("kernel_shape", List.of(2, 2)), padded);
            }));
    trials.add(
        ending(
            "a shape that is sliced",
            1,
            (n, x) -> {
              String kept = n.add("Slice", n.add("Shape", x), n.integers(0), n.integers(2));
              return n.add("Reshape", x, n.add("Concat", Map.of("axis", 0), kept, n.integers(-1)));
            }));
    trials.add(ending("Sum", 1, (n, x) -> n.add("Sum", x, n.add("Relu", x))));
    trials.add(
        ending(
            "an old Softmax over a map of one cell",
            1,
            (n, x) -> n.ofOperatorSet(9).add("Softmax", n.add("GlobalAveragePool", x))));
    Path outside = file(IMAGE, n -> n.add("Conv", INPUT, n.external("weights/0", 1, 3, 1, 1)));
    ByteBuffer bytes = ByteBuffer.allocate(20).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asFloatBuffer().put(new float[] {9, 9, 1, -2, 3});
    Files.write(
        Files.createDirectory(outside.resolveSibling("weights")).resolve("0"), bytes.array());
    trials.add(new Trial("weights in a subfolder", outside, 1, 1));
    return Trial.holdToOnnxRuntime(trials);
  }

  /** {@code -Dlockstep.graphs=N} tries the Nth set of graphs instead. */
  @TestFactory
  Stream<DynamicTest> randomGraphs() {
    long first = 40 * Long.getLong("lockstep.graphs", 0);
    return Trial.holdToOnnxRuntime(
        LongStream.range(first, first + 40).mapToObj(RandomGraph::of).toList());
  }

  @Test
  void gradientsFindTheirWayBackThroughEveryMove() {
    Network plain = new Network(3, 12, 10);
    Path direct = plain.write(plain.conv(INPUT, 3, 4, 3, 1, 1));
    Path roundabout = Backbones.roundabout();
    Compilation compiled =
        Javac.compile(
                model("Direct", pretrained(direct, "")),
                model("Roundabout", pretrained(roundabout, "")))
            .orFail();

    assertClose(
        "the kernel",
        trainedKernel(compiled, "Roundabout"),
        trainedKernel(compiled, "Direct"),
        1e-4);
  }

  private static float[] trainedKernel(Compilation compiled, String model) {
    Path run = Scratch.folder().resolve("run");
    compiled.trainer(model).run("train", "--data", Backbones.data(), "--out", run).orFail();
    return Safetensors.read(run).get("backbone.onnx_w0").values();
  }

  /** What follows a convolution that gives (4, 8, 8). */
  private static Trial ending(String name, int channels, BiFunction<Network, String, String> rest) {
    return new Trial(
        name, file(IMAGE, n -> rest.apply(n, n.conv(INPUT, 3, 4, 3, 1, 1))), 1, channels);
  }

  private static Path file(List<Integer> shape, Function<Network, String> body) {
    Network network = new Network(shape.toArray(Integer[]::new));
    return network.write(body.apply(network));
  }

  private static String transpose(Network n, String x, Integer... order) {
    return n.add(
        "Transpose", Map.of("perm", Stream.concat(Stream.of(0), Stream.of(order)).toList()), x);
  }

  private static String view(Network n, String x, Integer... shape) {
    return n.add(
        "Reshape",
        x,
        n.integers(Stream.concat(Stream.of(-1), Stream.of(shape)).toArray(Integer[]::new)));
  }
}
