package dev.lockstep.runtime.internal.data.array;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.Request;
import dev.lockstep.runtime.internal.data.Words;
import java.util.List;

/** Finds the array for each field: the one with its name, or else {@code x} and {@code y}. */
final class ArrayNames {
  private ArrayNames() {}

  /** For each field, the index of its array among the names. */
  static int[] match(List<String> names, Request request, Object place) {
    int[] found = new int[request.fields().size()];
    for (int f = 0; f < found.length; f++) {
      Field field = request.fields().get(f);
      found[f] = find(names, field, request);
      if (found[f] < 0) {
        String wanted = String.join(" or ", spellings(field, request));
        throw BadDataException.at(
            place,
            "no array is named "
                + wanted
                + ", for "
                + field.describe()
                + "; it has "
                + (names.isEmpty() ? "none" : Words.list(names)));
      }
    }
    return found;
  }

  /** The index of a field's array, or -1. */
  static int find(List<String> names, Field field, Request request) {
    for (String spelling : spellings(field, request)) {
      int exact = names.indexOf(spelling);
      int found =
          exact >= 0 ? exact : names.stream().map(Words::key).toList().indexOf(Words.key(spelling));
      if (found >= 0) {
        return found;
      }
    }
    if (names.size() == 1 && request.fields().size() == 1) {
      return 0;
    }
    // np.savez(file, x, y) numbers its arrays.
    return names.indexOf("arr_" + position(field, request));
  }

  /** A field's place where arrays have no names: the inputs come first, and then the labels. */
  static int position(Field field, Request request) {
    return field.isLabel()
        ? request.inputs().size() + request.labels().indexOf(field)
        : request.inputs().indexOf(field);
  }

  private static List<String> spellings(Field field, Request request) {
    List<Field> alike = field.isLabel() ? request.labels() : request.inputs();
    List<String> chosen = request.options().label();
    if (field.isLabel() && chosen.size() == alike.size()) {
      return List.of(chosen.get(alike.indexOf(field)));
    }
    String usual = field.isLabel() ? "y" : "x";
    boolean taken =
        request.fields().stream().anyMatch(other -> other.name().equalsIgnoreCase(usual));
    return alike.size() == 1 && !taken ? List.of(field.name(), usual) : List.of(field.name());
  }
}
