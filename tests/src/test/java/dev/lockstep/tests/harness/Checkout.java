package dev.lockstep.tests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The project's own files. Tests run in the folder of their module. */
public final class Checkout {
  private static final Path ROOT = Path.of("").toAbsolutePath().getParent();

  private Checkout() {}

  public static Path path(String relative) {
    return ROOT.resolve(relative);
  }

  public static String text(String relative) {
    return text(path(relative));
  }

  /** The texts of the Java files under a folder, less those that a build generated. */
  public static List<String> sources(String folder) {
    try (var files = Files.walk(path(folder))) {
      return files
          .filter(file -> file.toString().endsWith(".java") && !isBuilt(file))
          .sorted()
          .map(Checkout::text)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isBuilt(Path file) {
    return ROOT.relativize(file).toString().replace('\\', '/').contains("/target/");
  }

  private static String text(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The folders that the samples' {@code classpath:} names are in. */
  public static Path[] sampleResources() {
    return new Path[] {
      path("samples/digits/src/main/resources"), path("samples/image-folder/src/main/resources")
    };
  }
}
