package dev.lockstep.runtime.internal.store;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON at the start of a safetensors file, which says where each tensor lies. */
final class SafetensorsHeader {
  private static final String METADATA = "__metadata__";

  /** The key in the metadata of a {@link TensorChecksum}. */
  static final String CHECKSUM = "lockstep_crc32c";

  /** A tensor, and its bytes as counted from the end of the header. */
  record Entry(String dtype, List<Long> shape, long start, long end) {}

  final Map<String, Entry> entries = new LinkedHashMap<>();

  /** Null in a file that something else wrote. */
  @Nullable String checksum;

  private SafetensorsHeader() {}

  /** Padded with spaces, so that the data is aligned for those who map it. */
  static byte[] write(List<NamedArray> arrays, String checksum) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.FACTORY.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeObjectFieldStart(METADATA);
      json.writeStringField(CHECKSUM, checksum);
      json.writeEndObject();
      long start = 0;
      for (NamedArray array : arrays) {
        long end = start + (long) array.values().length * Float.BYTES;
        json.writeObjectFieldStart(array.name());
        json.writeStringField("dtype", Dtype.F32.name());
        writeNumbers(json, "shape", array.shape());
        writeNumbers(json, "data_offsets", List.of(start, end));
        json.writeEndObject();
        start = end;
      }
      json.writeEndObject();
    }
    while (bytes.size() % Long.BYTES != 0) {
      bytes.write(' ');
    }
    return bytes.toByteArray();
  }

  static SafetensorsHeader read(byte[] bytes) throws IOException {
    SafetensorsHeader header = new SafetensorsHeader();
    try (JsonParser json = Json.FACTORY.createParser(bytes)) {
      json.nextToken();
      Json.members(
          json,
          name -> {
            if (!name.equals(METADATA)) {
              header.entries.put(name, readEntry(json, name));
            } else if (!json.hasToken(JsonToken.VALUE_NULL)) {
              Json.members(json, key -> header.readMetadata(json, key));
            }
          });
    }
    return header;
  }

  private void readMetadata(JsonParser json, String key) throws IOException {
    if (key.equals(CHECKSUM)) {
      checksum = Json.scalar(json);
    }
    json.skipChildren();
  }

  private static Entry readEntry(JsonParser json, String name) throws IOException {
    StringBuilder dtype = new StringBuilder();
    Map<String, List<Long>> numbers = new LinkedHashMap<>();
    Json.members(
        json,
        key -> {
          switch (key) {
            case "dtype" -> dtype.append(Json.scalar(json));
            case "shape", "data_offsets" -> numbers.put(key, readNumbers(json));
            default -> json.skipChildren();
          }
        });
    List<Long> offsets = numbers.getOrDefault("data_offsets", List.of());
    Json.expect(
        json,
        !dtype.isEmpty() && numbers.containsKey("shape") && offsets.size() == 2,
        "a type, a shape and two offsets for '" + name + "'");
    List<Long> shape = numbers.getOrDefault("shape", List.of());
    return new Entry(dtype.toString(), shape, offsets.get(0), offsets.get(1));
  }

  private static List<Long> readNumbers(JsonParser json) throws IOException {
    Json.expect(json, json.hasToken(JsonToken.START_ARRAY), "a list of numbers");
    List<Long> numbers = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      long number = Json.whole(json);
      Json.expect(json, number >= 0, "a number that is not negative");
      numbers.add(number);
    }
    return numbers;
  }

  private static void writeNumbers(JsonGenerator json, String name, List<Long> numbers)
      throws IOException {
    json.writeArrayFieldStart(name);
    for (long number : numbers) {
      json.writeNumber(number);
    }
    json.writeEndArray();
  }
}
