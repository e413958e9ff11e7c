package dev.lockstep.runtime.internal.cli;

import dev.lockstep.runtime.internal.session.Session;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "export", description = "Write a saved run as an ONNX file.")
final class Export extends SavedAction {
  @Option(
      names = "--out",
      paramLabel = "FILE",
      required = true,
      description = "The .onnx file, which holds the weights too.")
  Path out = Path.of("");

  @Override
  void run(Program program) {
    try (Session session = load(program)) {
      ResultFile.write(
          out,
          file -> {
            session.export(file);
            return file;
          });
      program.out().println("Wrote " + out);
    }
  }
}
