package dev.lockstep.tests.onnx;

import dev.lockstep.runtime.internal.export.Onnx;
import dev.lockstep.runtime.internal.export.Proto;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Builds a small ONNX file with random weights, in the forms that PyTorch's exporters write. */
final class Network {
  static final String INPUT = "input";

  private final Proto graph = new Proto().text(Onnx.GRAPH_NAME, "network");
  private final Random random = new Random(1);
  private String module = "stem";
  private int count;
  private int operatorSet = 18;

  /** The input's axes, channels first and without the batch. */
  Network(Integer... shape) {
    graph.message(Onnx.GRAPH_INPUT, Onnx.port(INPUT, List.of(shape)));
  }

  Network in(String path) {
    module = path;
    return this;
  }

  Network ofOperatorSet(int version) {
    operatorSet = version;
    return this;
  }

  String add(String operator, String... inputs) {
    return add(operator, Map.of(), inputs);
  }

  String add(String operator, Map<String, ?> attributes, String... inputs) {
    String name = "/" + module + "/" + operator + "_" + count++;
    Proto node = Onnx.node(operator, List.of(inputs), name);
    attributes.forEach((key, value) -> node.message(Onnx.NODE_ATTRIBUTE, attribute(key, value)));
    graph.message(Onnx.GRAPH_NODE, node);
    return name;
  }

  /** The two halves of an axis. */
  List<String> split(String x, int axis) {
    List<String> parts = List.of("part_" + count++, "part_" + count++);
    Proto node = Onnx.node("Split", List.of(x), parts.get(0)).text(2, parts.get(1));
    node.message(Onnx.NODE_ATTRIBUTE, attribute("axis", axis));
    graph.message(Onnx.GRAPH_NODE, node.message(Onnx.NODE_ATTRIBUTE, attribute("num_outputs", 2)));
    return parts;
  }

  /** A node as PyTorch's newer exporter writes it, which has its modules in its metadata. */
  String scoped(String operator, String scopes, String... inputs) {
    String name = "node_" + count++;
    Proto entry = Onnx.entry("pkg.torch.onnx.name_scopes", scopes);
    graph.message(Onnx.GRAPH_NODE, Onnx.node(operator, List.of(inputs), name).message(9, entry));
    return name;
  }

  String ones(String name, Integer... shape) {
    graph.message(Onnx.GRAPH_INITIALIZER, Onnx.floats(name, List.of(shape), i -> 1));
    return name;
  }

  /** A square convolution with a bias, padded as PyTorch's are. */
  String conv(String x, int channels, int filters, int kernel, int stride, int groups) {
    int pad = kernel / 2;
    return add(
        "Conv",
        Map.of(
            "strides",
            List.of(stride, stride),
            "pads",
            List.of(pad, pad, pad, pad),
            "group",
            groups),
        x,
        weight(filters, channels / groups, kernel, kernel),
        weight(filters));
  }

  String linear(String x, int inputs, int units) {
    return add("Gemm", Map.of("transB", 1), x, weight(units, inputs), weight(units));
  }

  String weight(int... shape) {
    float[] values = Floats.gaussian(random, shape).values();
    double scale = shape.length == 1 ? 0.5 : Math.sqrt(2.0 * shape[0] / values.length);
    List<Integer> axes = IntStream.of(shape).boxed().toList();
    return initializer(Onnx.floats(nextName(), axes, i -> values[i] * scale));
  }

  String floats(List<Integer> shape, double... values) {
    return initializer(Onnx.floats(nextName(), shape, i -> values[i]));
  }

  String integers(Integer... values) {
    return initializer(Onnx.integers(nextName(), List.of(values)));
  }

  String constant(double value) {
    return add("Constant", Map.of("value", Onnx.floats("", List.of(), i -> value)));
  }

  /** A kernel whose bytes are in another file, behind eight others. */
  String external(String location, Integer... shape) {
    Proto tensor = new Proto().numbers(1, List.of(shape)).number(2, 1).text(8, nextName());
    tensor.message(13, Onnx.entry("location", location)).message(13, Onnx.entry("offset", "8"));
    return initializer(tensor.number(14, 1));
  }

  Path write(String output) {
    Proto type = new Proto().message(1, new Proto().number(1, 1));
    graph.message(Onnx.GRAPH_OUTPUT, new Proto().text(1, output).message(2, type));
    Path file = Scratch.folder().resolve("network.onnx");
    try (OutputStream out = Files.newOutputStream(file)) {
      Onnx.model(operatorSet, graph).writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file;
  }

  private String nextName() {
    return "onnx::w" + count;
  }

  private String initializer(Proto tensor) {
    graph.message(Onnx.GRAPH_INITIALIZER, tensor);
    return "onnx::w" + count++;
  }

  private static Proto attribute(String name, Object value) {
    if (value instanceof List<?> list) {
      return Onnx.attribute(name, list.stream().map(Integer.class::cast).toList());
    } else if (value instanceof Double real) {
      return new Proto().text(1, name).real(2, real.floatValue()).number(20, 1);
    } else if (value instanceof String text) {
      return new Proto().text(1, name).text(4, text).number(20, 3);
    } else if (value instanceof Proto tensor) {
      return new Proto().text(1, name).message(5, tensor).number(20, 4);
    }
    return Onnx.attribute(name, (Integer) value);
  }
}
