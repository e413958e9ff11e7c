package dev.lockstep.runtime.internal.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A value in the JSON that the processor wrote: a scalar's text, or the values inside it. */
record Item(String text, List<Item> elements, Map<String, Item> members) {
  static Item read(InputStream stream) throws IOException {
    try (JsonParser json = new JsonFactory().createParser(stream)) {
      json.nextToken();
      return read(json);
    }
  }

  private static Item read(JsonParser json) throws IOException {
    Item item = new Item(json.getText(), new ArrayList<>(), new LinkedHashMap<>());
    if (json.hasToken(JsonToken.START_ARRAY)) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        item.elements.add(read(json));
      }
    } else if (json.hasToken(JsonToken.START_OBJECT)) {
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        String name = json.currentName();
        json.nextToken();
        item.members.put(name, read(json));
      }
    }
    return item;
  }

  boolean isList() {
    return text.equals(JsonToken.START_ARRAY.asString());
  }

  Item get(String member) {
    return Objects.requireNonNull(members.get(member), member);
  }

  String text(String member) {
    return get(member).text;
  }

  List<Item> list(String member) {
    return get(member).elements;
  }
}
