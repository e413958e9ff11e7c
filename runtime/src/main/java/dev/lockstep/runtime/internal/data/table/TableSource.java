package dev.lockstep.runtime.internal.data.table;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.Categories;
import dev.lockstep.runtime.internal.data.Source;
import dev.lockstep.runtime.internal.data.Words;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A converted table's rows as examples. The slots of a row follow the fields in order. */
final class TableSource implements Source {
  private final Path path;
  private final Grid grid;
  private final Cells cells;
  private final List<Integer> columns;
  private final List<List<String>> vocabularies;
  private final int[] widths;
  private final int[] firstSlots;

  /** For each text, its code, or -1 if it is bad. */
  private final int[] codes;

  /** {@code columns} and {@code vocabularies} have an element for each slot. */
  TableSource(
      Path path,
      Grid grid,
      Cells cells,
      List<Integer> columns,
      List<List<String>> vocabularies,
      int[] widths) {
    this.path = path;
    this.grid = grid;
    this.cells = cells;
    this.columns = columns;
    this.vocabularies = vocabularies;
    this.widths = widths;
    this.firstSlots =
        IntStream.range(0, widths.length).map(f -> IntStream.of(widths).limit(f).sum()).toArray();
    Map<Integer, Categories> categories = new HashMap<>();
    this.codes =
        cells.texts().stream()
            .mapToInt(
                text ->
                    categories
                        .computeIfAbsent(
                            text.slot(), slot -> new Categories(vocabularies.get(slot)))
                        .indexOf(text.value()))
            .toArray();
  }

  @Override
  public long size() {
    return cells.size();
  }

  @Override
  public void read(long index, float[][] into, int[] at) {
    if (cells.ragged(index) != 0) {
      throw BadDataException.at(
          place(index),
          "the row has "
              + Words.count(cells.ragged(index), "cell")
              + ", but the table has "
              + Words.count(grid.names().size(), "column"));
    }
    for (int field = 0; field < widths.length; field++) {
      if (into[field].length > 0) {
        cells
            .rows()
            .getFloats(
                cells.position(index, firstSlots[field]), into[field], at[field], widths[field]);
        if (codes.length > 0) {
          encode(index, field, into[field], at[field]);
        }
      }
    }
  }

  private void encode(long index, int field, float[] values, int at) {
    for (int i = 0; i < widths[field]; i++) {
      if (Float.isNaN(values[at + i])) {
        int id = Texts.idOf(Float.floatToRawIntBits(values[at + i]));
        if (codes[id] < 0) {
          refuse(index, field, i, id);
        }
        values[at + i] = codes[id];
      }
    }
  }

  /** Reports the cell that makes a row bad, not a category that is unknown only because of that. */
  private void refuse(long index, int field, int element, int id) {
    for (int slot = 0; slot < cells.slots(); slot++) {
      int bits = cells.rows().getInt(cells.position(index, slot));
      Cells.Text text = Texts.isText(bits) ? cells.texts().get(Texts.idOf(bits)) : null;
      if (text != null && (!cells.textual().get(slot) || !Cells.isCategory(text.value()))) {
        throw BadDataException.at(placeOfSlot(index, slot), explain(text));
      }
    }
    Cells.Text text = cells.texts().get(id);
    throw BadDataException.at(
        place(index, field, element),
        Words.quote(text.value())
            + " is not in the training data, which has "
            + Words.list(vocabularies.get(text.slot())));
  }

  private String explain(Cells.Text text) {
    String cell = Words.quote(text.value());
    if (!text.value().isEmpty() && !Cells.isCategory(text.value())) {
      return cell
          + " is not valid "
          + cells.charset()
          + "; if the file has another encoding, give --encoding";
    }
    return switch (CellKind.of(text.value())) {
      case EMPTY -> "the cell is empty";
      case PLACEHOLDER -> cell + " stands for a missing or infinite number";
      case NUMBER, WORD ->
          Float.isNaN(Numbers.parseEither(text.value()))
              ? cell
                  + " is not a finite number; if the column holds categories, give --text "
                  + grid.reference(columns.get(text.slot()))
              : cell
                  + " does not have the table's decimal mark, "
                  + Words.quote("" + cells.mark())
                  + "; see --decimal";
    };
  }

  @Override
  public String place(long index) {
    return path + ", line " + cells.line(index);
  }

  @Override
  public String place(long index, int field, int element) {
    return placeOfSlot(index, firstSlots[field] + element);
  }

  private String placeOfSlot(long index, int slot) {
    return place(index) + ", " + grid.describe(columns.get(slot));
  }
}
