package dev.lockstep.tests.harness;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What a test needs of the system. Without it the test is skipped, but in CI it fails. */
public final class Tools {
  private Tools() {}

  /** A program on the {@code PATH}, or else in one of the given folders. */
  public static Path find(String program, String... otherFolders) {
    Stream<String> path = Stream.of(System.getenv("PATH").split(File.pathSeparator));
    return Stream.concat(path, Stream.of(otherFolders))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> missing(program + " is not installed"));
  }

  public static void require(boolean present, String otherwise) {
    if (!present) {
      missing(otherwise);
    }
  }

  private static Path missing(String reason) {
    if (System.getenv("CI") != null) {
      throw new AssertionError(reason);
    }
    return abort(reason);
  }
}
