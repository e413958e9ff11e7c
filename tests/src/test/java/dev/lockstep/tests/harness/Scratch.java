package dev.lockstep.tests.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;

/** Temporary folders that last until the JVM ends, or for good with {@code -Dlockstep.keep}. */
public final class Scratch {
  private static final Path ROOT = create(Path.of(System.getProperty("java.io.tmpdir")));

  static {
    if (System.getProperty("lockstep.keep") == null) {
      Runtime.getRuntime().addShutdownHook(new Thread(Scratch::deleteAll));
    }
  }

  private Scratch() {}

  /** A new, empty folder. */
  public static Path folder() {
    return create(ROOT);
  }

  private static Path create(Path parent) {
    try {
      return Files.createTempDirectory(parent, "lockstep-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void deleteAll() {
    try (var paths = Files.walk(ROOT)) {
      paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
