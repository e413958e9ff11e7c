package dev.lockstep.runtime.internal.data.table;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.ColumnSchema;
import dev.lockstep.runtime.internal.data.DataOptions;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.Progress;
import dev.lockstep.runtime.internal.data.Reading;
import dev.lockstep.runtime.internal.data.Request;
import dev.lockstep.runtime.internal.data.Schema;
import dev.lockstep.runtime.internal.data.Sizes;
import dev.lockstep.runtime.internal.data.Words;
import dev.lockstep.runtime.internal.data.store.Cache;
import dev.lockstep.runtime.internal.data.store.Entry;
import dev.lockstep.runtime.internal.data.store.Format;
import dev.lockstep.runtime.internal.data.store.Stamp;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A CSV file, or one of its relatives, plain or gzipped. */
public final class Table implements Format {
  private final Path path;
  private final DataOptions options;
  private final Cache cache;

  public Table(Path path, DataOptions options) {
    this.path = path;
    this.options = options;
    this.cache = new Cache(options, Stamp.of(path));
  }

  @Override
  public long count() {
    return convert(Grid.detect(path, options, Set.of()), List.of(), List.of(), Progress.NONE)
        .size();
  }

  @Override
  public Reading read(Request request) {
    Grid grid = Grid.detect(path, options, expectedNames(request));
    boolean learning = request.known().columns().isEmpty();
    List<List<Integer>> chosen =
        learning
            ? new ColumnChooser(path, grid, request).choose()
            : new ColumnMatcher(path, grid, request).match();
    List<Integer> columns = chosen.stream().flatMap(List::stream).toList();
    if (Set.copyOf(columns).size() < columns.size()) {
      throw BadDataException.at(path, "--label names a column twice, or one that is an input");
    }
    Sizes sizes = new Sizes(request.known());
    List<Field> fields =
        IntStream.range(0, chosen.size())
            .mapToObj(
                f -> sizes.fit(request.fields().get(f), List.of((long) chosen.get(f).size()), path))
            .toList();
    Vocabularies vocabularies = new Vocabularies(request.known(), fields);
    List<Integer> declaredText = learning ? grid.find(options.text(), "--text", path) : List.of();
    List<Conversion.Type> types =
        IntStream.range(0, columns.size())
            .mapToObj(
                slot ->
                    declaredText.contains(columns.get(slot))
                        ? Conversion.Type.TEXT
                        : vocabularies.type(slot))
            .toList();
    Cells cells = convert(grid, columns, types, request.progress());
    vocabularies.learn(cells);
    Schema schema = learning ? vocabularies.schema(grid, columns) : request.known();
    TableRemarks remarks = new TableRemarks(grid, cells, fields, chosen);
    return new Reading(
        new TableSource(path, grid, cells, columns, vocabularies.bySlot(), Field.widths(fields)),
        fields,
        sizes.addTo(schema),
        false,
        remarks.notes(),
        learning ? remarks.warnings(vocabularies.bySlot()) : List.of());
  }

  private Set<String> expectedNames(Request request) {
    return Stream.of(
            request.labels().stream().map(Field::name),
            request.known().columns().stream().map(ColumnSchema::name),
            options.label().stream(),
            options.drop().stream())
        .flatMap(names -> names)
        .map(Words::key)
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toSet());
  }

  private Cells convert(
      Grid grid, List<Integer> columns, List<Conversion.Type> types, Progress progress) {
    List<?> recipe =
        Arrays.asList(
            "table",
            grid.charset(),
            options.encoding(),
            grid.separator(),
            options.decimal(),
            grid.firstLine(),
            grid.names().size(),
            columns,
            types);
    Entry entry =
        cache.get(recipe, new Conversion(path, grid, columns, types, options, progress)::write);
    return entry.notes(notes -> Cells.read(entry.body(), columns.size(), notes));
  }

  @Override
  public Cache cache() {
    return cache;
  }
}
