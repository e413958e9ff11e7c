package dev.lockstep.runtime.internal.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;

/** What {@code --json} prints: one object, in ASCII whatever the console's encoding. */
final class JsonLine {
  private JsonLine() {}

  /** JSON has no NaN or infinity, so those are null. */
  static String of(Map<String, ? extends Number> numbers) {
    StringWriter text = new StringWriter();
    JsonFactory factory = JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator json = factory.createGenerator(text)) {
      json.writeStartObject();
      for (var entry : numbers.entrySet()) {
        Number number = entry.getValue();
        json.writeObjectField(
            entry.getKey(), Double.isFinite(number.doubleValue()) ? number : null);
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
