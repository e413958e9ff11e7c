package dev.lockstep.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A run's {@code history.csv}. */
public record History(List<String> columns, List<List<String>> rows) {
  /** Reads the history in a run's folder. */
  public static History read(Path run) {
    try (var lines = Files.lines(run.resolve("history.csv"))) {
      List<List<String>> cells = lines.map(line -> List.of(line.split(",", -1))).toList();
      return new History(cells.get(0), cells.subList(1, cells.size()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int epochs() {
    return rows.size();
  }

  /** A column's value in each epoch. */
  public double[] column(String name) {
    assertThat(columns).contains(name);
    int index = columns.indexOf(name);
    return rows.stream().mapToDouble(row -> Double.parseDouble(row.get(index))).toArray();
  }

  public double first(String name) {
    return column(name)[0];
  }

  public double last(String name) {
    return column(name)[epochs() - 1];
  }
}
