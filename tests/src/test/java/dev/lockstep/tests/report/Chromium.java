package dev.lockstep.tests.report;

import dev.lockstep.tests.harness.Command;
import dev.lockstep.tests.harness.Scratch;
import dev.lockstep.tests.harness.Tools;
import java.nio.file.Path;
import java.util.List;

/** The headless browser on the PATH. */
final class Chromium {
  private Chromium() {}

  /** The document as the browser has parsed it. */
  static String domOf(Path page) {
    // Chromium refuses to start as root with its sandbox.
    boolean root = System.getProperty("user.name").equals("root");
    return new Command(
            Tools.find("chromium"),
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
