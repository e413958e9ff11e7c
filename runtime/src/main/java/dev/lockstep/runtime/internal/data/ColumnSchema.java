package dev.lockstep.runtime.internal.data;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.List;

/**
 * A column of the training table.
 *
 * @param name empty where the table had no header
 * @param position counted from 0, after any index column
 * @param vocabulary empty for numbers, and for a label that has class names
 */
public record ColumnSchema(String field, String name, int position, List<String> vocabulary) {
  void write(JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeStringField("field", field);
    json.writeStringField("name", name);
    json.writeNumberField("position", position);
    SchemaJson.writeTexts("vocabulary", vocabulary, json);
    json.writeEndObject();
  }

  static ColumnSchema read(JsonParser json) throws IOException {
    String field = "";
    String name = "";
    int position = 0;
    List<String> vocabulary = List.of();
    SchemaJson.expect(JsonToken.START_OBJECT, json);
    while (SchemaJson.nextMember(json)) {
      switch (json.currentName()) {
        case "field" -> field = SchemaJson.readText(json);
        case "name" -> name = SchemaJson.readText(json);
        case "position" -> position = SchemaJson.readSize(json);
        case "vocabulary" -> vocabulary = SchemaJson.readList(json, SchemaJson::readText);
        default -> json.skipChildren();
      }
    }
    return new ColumnSchema(field, name, position, vocabulary);
  }
}
