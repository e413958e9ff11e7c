package dev.lockstep.runtime.internal.data.table;

import static java.util.Objects.requireNonNull;

import dev.lockstep.runtime.internal.data.ColumnSchema;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.LabelSchema;
import dev.lockstep.runtime.internal.data.Schema;
import dev.lockstep.runtime.internal.data.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The categories of each slot: the training data's if there has been any, and else this table's.
 */
final class Vocabularies {
  private final Schema known;
  private final List<Field> owners = new ArrayList<>();

  /** Null where it is still to be learned, and empty for numbers. */
  private final List<@Nullable List<String>> slots = new ArrayList<>();

  /** {@code fields} are as they are stored, with a slot for each value. */
  Vocabularies(Schema known, List<Field> fields) {
    this.known = known;
    for (Field field : fields) {
      List<ColumnSchema> saved =
          known.columns().stream().filter(column -> column.field().equals(field.name())).toList();
      for (int i = 0; i < field.width(); i++) {
        owners.add(field);
        if (hasClassNames(field) && known.label(field.name()).isPresent()) {
          slots.add(known.classNames(field.name()));
        } else if (i < saved.size()) {
          slots.add(saved.get(i).vocabulary());
        } else {
          // A model that was trained on arrays knows no categories.
          slots.add(known.labels().isEmpty() ? null : List.of());
        }
      }
    }
  }

  private static boolean hasClassNames(Field field) {
    return field.isLabel() && field.width() == 1;
  }

  Conversion.Type type(int slot) {
    List<String> vocabulary = slots.get(slot);
    return vocabulary == null
        ? Conversion.Type.UNKNOWN
        : vocabulary.isEmpty() ? Conversion.Type.NUMBERS : Conversion.Type.TEXT;
  }

  /** Sorts the texts of each open slot. The positions of one label or of token ids share theirs. */
  void learn(Cells cells) {
    Map<Object, Set<String>> groups = new HashMap<>();
    for (Cells.Text text : cells.texts()) {
      if (text.inGoodRow()) {
        groups
            .computeIfAbsent(groupOf(text.slot()), unused -> new TreeSet<>(Words.ORDER))
            .add(text.value());
      }
    }
    Map<Object, List<String>> sorted = new HashMap<>();
    groups.forEach((group, texts) -> sorted.put(group, List.copyOf(texts)));
    for (int slot = 0; slot < slots.size(); slot++) {
      if (slots.get(slot) == null) {
        slots.set(
            slot,
            cells.textual().get(slot) ? sorted.getOrDefault(groupOf(slot), List.of()) : List.of());
      }
    }
  }

  private Object groupOf(int slot) {
    return owners.get(slot).kind() == Field.Kind.INDICES ? owners.get(slot).name() : slot;
  }

  List<List<String>> bySlot() {
    return slots.stream().map(vocabulary -> requireNonNull(vocabulary)).toList();
  }

  /** What is known, and this table's columns: {@code columns} has the one of each slot. */
  Schema schema(Grid grid, List<Integer> columns) {
    Schema schema = known;
    List<List<String>> vocabularies = bySlot();
    List<ColumnSchema> saved = new ArrayList<>();
    for (int slot = 0; slot < columns.size(); slot++) {
      Field field = owners.get(slot);
      List<String> vocabulary = vocabularies.get(slot);
      if (hasClassNames(field)) {
        schema = schema.withLabel(new LabelSchema(field.name(), 1, vocabulary));
      }
      int column = columns.get(slot);
      int position = Collections.binarySearch(grid.columns(), column);
      saved.add(
          new ColumnSchema(
              field.name(),
              grid.names().get(column),
              position,
              hasClassNames(field) ? List.of() : vocabulary));
    }
    return schema.withTable(grid.columns().size(), saved);
  }
}
