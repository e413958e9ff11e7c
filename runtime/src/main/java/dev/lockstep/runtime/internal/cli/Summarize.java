package dev.lockstep.runtime.internal.cli;

import dev.lockstep.runtime.internal.console.Summary;
import dev.lockstep.runtime.internal.session.Session;
import dev.lockstep.runtime.internal.setup.Setup;
import picocli.CommandLine.Command;

@Command(name = "summary", description = "Print the layers, shapes, parameters and memory.")
final class Summarize extends SizedAction {
  @Override
  void run(Program program) {
    try (Session session = openSized(program)) {
      Setup setup = session.setup();
      setup.placement().notices().forEach(program.display()::warn);
      program.out().println(String.join(System.lineSeparator(), Summary.lines(setup)));
    }
  }
}
