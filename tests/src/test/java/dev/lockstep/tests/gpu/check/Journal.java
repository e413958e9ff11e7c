package dev.lockstep.tests.gpu.check;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What has become of each case of a stage, in a file that outlives a crashed JVM. */
record Journal(Path file) {
  enum Status {
    STARTED,
    OK,
    SKIPPED,
    FAILED
  }

  record Entry(Status status, String name, String detail) {
    @Override
    public String toString() {
      return "%-8s%-44s %s".formatted(status, name, detail).stripTrailing();
    }
  }

  /** Prints an outcome whole, and keeps it as one line. */
  void add(Status status, String name, String detail) {
    if (status != Status.STARTED) {
      System.out.println(new Entry(status, name, detail));
    }
    try {
      String line = String.join("\t", status.name(), name, detail.replaceAll("\\s+", " "));
      Files.write(file, List.of(line), APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The latest entry of each case, by name. */
  Map<String, Entry> read() {
    try {
      Map<String, Entry> entries = new LinkedHashMap<>();
      for (String line : Files.readAllLines(file)) {
        String[] fields = line.split("\t", 3);
        entries.put(fields[1], new Entry(Status.valueOf(fields[0]), fields[1], fields[2]));
      }
      return entries;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Entry> with(Status status) {
    return read().values().stream().filter(entry -> entry.status() == status).toList();
  }
}
