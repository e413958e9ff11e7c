package dev.lockstep.runtime.internal.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A run's files for TensorBoard, of which the newest holds the log. A running TensorBoard remembers
 * its place in a file, so a file only grows, and a log that starts again takes a later name.
 */
public record EventFiles(RunFolder folder) {
  private static final String FIRST = "events.out.tfevents.lockstep";
  private static final Pattern NAME = Pattern.compile(Pattern.quote(FIRST) + "(\\.\\d{6})?");

  /** The bytes of the log; none if there is none. */
  public byte[] read() {
    try {
      List<Path> files = list();
      return files.isEmpty() ? new byte[0] : Files.readAllBytes(newest(files));
    } catch (IOException e) {
      throw folder.unwritable(e);
    }
  }

  /** Adds to a log that {@link #read} has found. */
  public void append(byte[] records) {
    try {
      Files.write(newest(list()), records, APPEND, NOFOLLOW_LINKS);
    } catch (IOException e) {
      throw folder.unwritable(e);
    }
  }

  /** Starts the log again. */
  public void replace(byte[] records) {
    try {
      List<Path> earlier = list();
      String name = earlier.isEmpty() ? FIRST : after(newest(earlier));
      Files.write(folder.path().resolve(name), records, CREATE_NEW);
      for (Path file : earlier) {
        // TensorBoard's Python loader never gets past a file that is gone.
        if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
          Files.write(file, new byte[0], TRUNCATE_EXISTING, NOFOLLOW_LINKS);
        }
      }
    } catch (IOException e) {
      throw folder.unwritable(e);
    }
  }

  private List<Path> list() throws IOException {
    try (Stream<Path> files = Files.list(folder.path())) {
      return files.filter(file -> NAME.matcher(nameOf(file)).matches()).sorted().toList();
    }
  }

  private static Path newest(List<Path> files) throws IOException {
    if (files.isEmpty()) {
      throw new IOException(FIRST + " is gone");
    }
    return files.get(files.size() - 1);
  }

  private static String after(Path file) {
    String name = nameOf(file);
    int number = name.equals(FIRST) ? 1 : Integer.parseInt(name.substring(FIRST.length() + 1));
    return String.format(Locale.ROOT, "%s.%06d", FIRST, number + 1);
  }

  private static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }
}
