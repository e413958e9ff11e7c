package dev.lockstep.tests.harness;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Files of float32 weights. It shares no code with the runtime, so that it can check it. */
public final class Safetensors {
  private Safetensors() {}

  /** Reads a file, or the {@code weights.safetensors} of a run's folder. */
  public static Map<String, Floats> read(Path path) {
    byte[] bytes;
    try {
      bytes =
          Files.readAllBytes(Files.isDirectory(path) ? path.resolve("weights.safetensors") : path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int headerLength = Math.toIntExact(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong());
    JsonNode header = Json.parse(new String(bytes, Long.BYTES, headerLength, UTF_8));
    Map<String, Floats> tensors = new TreeMap<>();
    for (var entry : header.properties()) {
      if (!entry.getKey().equals("__metadata__")) {
        JsonNode tensor = entry.getValue();
        assertThat(tensor.get("dtype").asText()).as(entry.getKey()).isEqualTo("F32");
        int[] span = integers(tensor.get("data_offsets"));
        var data = ByteBuffer.wrap(bytes, Long.BYTES + headerLength + span[0], span[1] - span[0]);
        tensors.put(entry.getKey(), Floats.fromBytes(data, integers(tensor.get("shape"))));
      }
    }
    return tensors;
  }

  public static Path write(Path file, Map<String, Floats> tensors) {
    Map<String, Object> header = new LinkedHashMap<>();
    var data = new ByteArrayOutputStream();
    tensors.forEach(
        (name, tensor) -> {
          int start = data.size();
          data.writeBytes(tensor.toBytes());
          List<Integer> span = List.of(start, data.size());
          header.put(name, Map.of("dtype", "F32", "shape", tensor.shape(), "data_offsets", span));
        });
    byte[] json = Json.of(header).getBytes(UTF_8);
    var bytes = ByteBuffer.allocate(Long.BYTES + json.length + data.size()).order(LITTLE_ENDIAN);
    try {
      return Files.write(
          file, bytes.putLong(json.length).put(json).put(data.toByteArray()).array());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int[] integers(JsonNode array) {
    return array.valueStream().mapToInt(JsonNode::intValue).toArray();
  }
}
