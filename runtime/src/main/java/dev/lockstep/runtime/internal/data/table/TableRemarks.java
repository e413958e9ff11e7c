package dev.lockstep.runtime.internal.data.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.runtime.internal.data.Categories;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** How a table was understood, and what in it looks like a mistake. */
final class TableRemarks {
  /** Fewer rows than this prove nothing about a column. */
  private static final int TELLING_ROWS = 20;

  private static final Set<String> SUSPECT = Set.of("?", "n/a", "#n/a", "nan", "null", "<na>");

  private final Grid grid;
  private final Cells cells;
  private final List<Field> fields;
  private final List<List<Integer>> chosen;
  private final List<Integer> columns;

  /** {@code chosen} has the columns of each field. */
  TableRemarks(Grid grid, Cells cells, List<Field> fields, List<List<Integer>> chosen) {
    this.grid = grid;
    this.cells = cells;
    this.fields = fields;
    this.chosen = chosen;
    this.columns = chosen.stream().flatMap(List::stream).toList();
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    form().ifPresent(notes::add);
    for (int f = 0; f < fields.size(); f++) {
      if (fields.get(f).isLabel()) {
        notes.add(fields.get(f).name() + " comes from " + describe(chosen.get(f)));
      }
    }
    if (!cells.textual().isEmpty()) {
      notes.add(
          "categories in " + describe(cells.textual().stream().mapToObj(columns::get).toList()));
    }
    Set<Integer> used = Set.copyOf(columns);
    List<Integer> unused =
        IntStream.range(0, grid.names().size()).boxed().filter(c -> !used.contains(c)).toList();
    if (!unused.isEmpty()) {
      notes.add("left out " + describe(unused));
    }
    return notes;
  }

  /** What differs from plain CSV. */
  private Optional<String> form() {
    List<String> traits = new ArrayList<>();
    if (!cells.charset().equals(UTF_8.name())) {
      traits.add(cells.charset());
    }
    if (grid.separator() != ',') {
      traits.add(
          "separated by "
              + (grid.separator() == '\t' ? "tabs" : Words.quote("" + grid.separator())));
    }
    if (cells.mark() == ',') {
      traits.add("decimal commas");
    }
    if (!grid.hasHeader() || grid.firstLine() != 2) {
      traits.add(
          grid.hasHeader()
              ? "header on line " + (grid.firstLine() - 1)
              : "no header, data from line " + grid.firstLine());
    }
    return traits.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", traits));
  }

  private String describe(List<Integer> some) {
    return some.size() == 1
        ? grid.describe(some.get(0))
        : "columns " + Words.list(some.stream().map(grid::reference).toList());
  }

  List<String> warnings(List<List<String>> vocabularies) {
    List<String> warnings = new ArrayList<>(textAsNumbers(vocabularies));
    for (int slot = 0; slot < columns.size(); slot++) {
      int column = columns.get(slot);
      List<String> vocabulary = vocabularies.get(slot);
      boolean counts =
          column == 0 && grid.rows().size() >= TELLING_ROWS && Grid.isCounter(grid.rows(), column);
      if (counts || (vocabulary.size() >= TELLING_ROWS && vocabulary.size() > 0.9 * cells.size())) {
        warnings.add(
            grid.describe(column)
                + " differs in "
                + (counts
                    ? "every row, like a row number"
                    : "nearly every row, like a name or date")
                + "; if it is no feature, leave it out with --drop "
                + grid.reference(column));
      } else if (!vocabulary.isEmpty()) {
        doubt(vocabulary).ifPresent(doubt -> warnings.add(grid.describe(column) + " " + doubt));
      }
    }
    return warnings;
  }

  /** Where no column has a label's name, the last is taken, whatever it holds. */
  private List<String> textAsNumbers(List<List<String>> vocabularies) {
    List<String> warnings = new ArrayList<>();
    for (int f = 0; f < fields.size(); f++) {
      Field field = fields.get(f);
      int column = chosen.get(f).get(0);
      if (field.isLabel()
          && field.kind() == Field.Kind.NUMBERS
          && grid.named(field.name()) != column
          && !vocabularies.get(columns.indexOf(column)).isEmpty()) {
        warnings.add(
            "%s is a number, but comes from %s, which holds text; if that is the wrong column, name the right one with --label"
                .formatted(field.name(), grid.describe(column)));
      }
    }
    return warnings;
  }

  private static Optional<String> doubt(List<String> vocabulary) {
    List<String> twins = vocabulary.stream().filter(new Categories(vocabulary)::hasTwin).toList();
    if (!twins.isEmpty()) {
      return Optional.of(
          "has categories that look alike, but count as different: " + Words.list(twins));
    }
    List<String> odd =
        vocabulary.stream()
            .filter(
                text ->
                    SUSPECT.contains(text.toLowerCase(Locale.ROOT))
                        || CellKind.of(text) == CellKind.NUMBER)
            .toList();
    return odd.isEmpty() || odd.size() == vocabulary.size()
        ? Optional.empty()
        : Optional.of("is mostly text, so these count as categories too: " + Words.list(odd));
  }
}
