package dev.lockstep.runtime.internal.data;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.List;

/**
 * A label, as the training data held it.
 *
 * @param width the number of values in an example
 * @param classNames empty where the classes were numbers
 */
public record LabelSchema(String name, int width, List<String> classNames) {
  void write(JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeStringField("name", name);
    json.writeNumberField("width", width);
    SchemaJson.writeTexts("class_names", classNames, json);
    json.writeEndObject();
  }

  static LabelSchema read(JsonParser json) throws IOException {
    String name = "";
    int width = 0;
    List<String> classNames = List.of();
    SchemaJson.expect(JsonToken.START_OBJECT, json);
    while (SchemaJson.nextMember(json)) {
      switch (json.currentName()) {
        case "name" -> name = SchemaJson.readText(json);
        case "width" -> width = SchemaJson.readSize(json);
        case "class_names" -> classNames = SchemaJson.readList(json, SchemaJson::readText);
        default -> json.skipChildren();
      }
    }
    return new LabelSchema(name, width, classNames);
  }
}
