package dev.lockstep.tests.harness;

import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Makes jars. */
public final class Jars {
  private Jars() {}

  /** Packs all that a folder holds, and returns the jar. */
  public static Path pack(Path folder, Path jar) {
    String[] arguments = {"cf", jar.toString(), "-C", folder.toString(), "."};
    if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments) != 0) {
      throw new AssertionError("Could not pack " + folder);
    }
    return jar;
  }
}
