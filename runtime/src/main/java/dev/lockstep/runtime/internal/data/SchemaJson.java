package dev.lockstep.runtime.internal.data;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A {@link Schema} as JSON. Unknown members are skipped, so that later versions can add some. */
final class SchemaJson {
  private interface Element<T> {
    T read(JsonParser json) throws IOException;
  }

  private SchemaJson() {}

  static void write(Schema schema, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeNumberField("features", schema.features());
    json.writeNumberField("classes", schema.classes());
    json.writeArrayFieldStart("labels");
    for (Schema.Label label : schema.labels()) {
      json.writeStartObject();
      json.writeStringField("name", label.name());
      json.writeNumberField("width", label.width());
      writeTexts("class_names", label.classNames(), json);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeNumberField("table_width", schema.tableWidth());
    json.writeArrayFieldStart("columns");
    for (Schema.Column column : schema.columns()) {
      json.writeStartObject();
      json.writeStringField("field", column.field());
      json.writeStringField("name", column.name());
      json.writeNumberField("position", column.position());
      writeTexts("vocabulary", column.vocabulary(), json);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void writeTexts(String name, List<String> texts, JsonGenerator json)
      throws IOException {
    if (!texts.isEmpty()) {
      json.writeFieldName(name);
      json.writeArray(texts.toArray(String[]::new), 0, texts.size());
    }
  }

  static Schema read(JsonParser json) throws IOException {
    int features = 0;
    int classes = 0;
    int tableWidth = 0;
    List<Schema.Label> labels = List.of();
    List<Schema.Column> columns = List.of();
    expect(JsonToken.START_OBJECT, json);
    while (nextMember(json)) {
      switch (json.currentName()) {
        case "features" -> features = readSize(json);
        case "classes" -> classes = readSize(json);
        case "table_width" -> tableWidth = readSize(json);
        case "labels" -> labels = readList(json, SchemaJson::readLabel);
        case "columns" -> columns = readList(json, SchemaJson::readColumn);
        default -> json.skipChildren();
      }
    }
    return new Schema(features, classes, labels, tableWidth, columns);
  }

  private static Schema.Label readLabel(JsonParser json) throws IOException {
    String name = "";
    int width = 0;
    List<String> classNames = List.of();
    expect(JsonToken.START_OBJECT, json);
    while (nextMember(json)) {
      switch (json.currentName()) {
        case "name" -> name = readText(json);
        case "width" -> width = readSize(json);
        case "class_names" -> classNames = readList(json, SchemaJson::readText);
        default -> json.skipChildren();
      }
    }
    return new Schema.Label(name, width, classNames);
  }

  private static Schema.Column readColumn(JsonParser json) throws IOException {
    String field = "";
    String name = "";
    int position = 0;
    List<String> vocabulary = List.of();
    expect(JsonToken.START_OBJECT, json);
    while (nextMember(json)) {
      switch (json.currentName()) {
        case "field" -> field = readText(json);
        case "name" -> name = readText(json);
        case "position" -> position = readSize(json);
        case "vocabulary" -> vocabulary = readList(json, SchemaJson::readText);
        default -> json.skipChildren();
      }
    }
    return new Schema.Column(field, name, position, vocabulary);
  }

  private static <T> List<T> readList(JsonParser json, Element<T> element) throws IOException {
    expect(JsonToken.START_ARRAY, json);
    List<T> items = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      items.add(element.read(json));
    }
    return List.copyOf(items);
  }

  private static String readText(JsonParser json) throws IOException {
    expect(JsonToken.VALUE_STRING, json);
    return json.getText();
  }

  private static int readSize(JsonParser json) throws IOException {
    if (json.getIntValue() < 0) {
      throw new JsonParseException(json, json.currentName() + " is negative");
    }
    return json.getIntValue();
  }

  /** Moves to the next member's value. */
  private static boolean nextMember(JsonParser json) throws IOException {
    return json.nextFieldName() != null && json.nextToken() != null;
  }

  private static void expect(JsonToken token, JsonParser json) throws IOException {
    if (json.currentToken() != token) {
      throw new JsonParseException(json, "expected " + token + ", not " + json.currentToken());
    }
  }
}
