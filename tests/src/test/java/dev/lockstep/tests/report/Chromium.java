package dev.lockstep.tests.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.tests.harness.Command;
import dev.lockstep.tests.harness.Scratch;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The headless browser on the PATH. */
final class Chromium {
  private Chromium() {}

  /** The document as the browser has parsed it. */
  static String domOf(Path page) {
    boolean installed =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, "chromium")));
    assumeTrue(installed || System.getenv("CI") != null, "chromium is not on the PATH");
    assertThat(installed).as("chromium is on the PATH").isTrue();
    // Chromium refuses to start as root with its sandbox.
    boolean root = System.getProperty("user.name").equals("root");
    return new Command(
            "chromium",
            root ? List.of("--no-sandbox") : List.of(),
            List.of("--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
            List.of("--disable-background-networking", "--disable-component-update"),
            List.of("--disable-sync", "--user-data-dir=" + Scratch.folder()),
            List.of("--dump-dom", page.toUri()))
        .run()
        .orFail()
        .out();
  }
}
