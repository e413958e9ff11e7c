package dev.lockstep.runtime.internal.store;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;

/** What the readers of stored JSON have in common. */
final class Json {
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .build();

  /** Reads one member's value, at whose first token the parser stands. */
  interface Member {
    void read(String name) throws IOException;
  }

  private Json() {}

  /** Reads the object at whose start the parser stands. */
  static void members(JsonParser json, Member member) throws IOException {
    expect(json, json.hasToken(JsonToken.START_OBJECT), "an object");
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String name = json.currentName();
      json.nextToken();
      member.read(name);
    }
  }

  static long whole(JsonParser json) throws IOException {
    expect(json, json.hasToken(JsonToken.VALUE_NUMBER_INT), "a whole number");
    return json.getLongValue();
  }

  static String scalar(JsonParser json) throws IOException {
    expect(json, json.currentToken().isScalarValue(), "a single value");
    return json.getText();
  }

  static void expect(JsonParser json, boolean holds, String what) throws JsonParseException {
    if (!holds) {
      throw new JsonParseException(json, "expected " + what);
    }
  }

  /** The parser's complaint, without its advice to programmers. */
  static String reason(JsonProcessingException e) {
    return e.getOriginalMessage().split("[:(\n]", 2)[0].strip();
  }
}
