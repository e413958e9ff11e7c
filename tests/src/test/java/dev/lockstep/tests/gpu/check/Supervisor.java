package dev.lockstep.tests.gpu.check;

import dev.lockstep.tests.gpu.check.Journal.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a stage in a process of its own, and in a new one after a case has crashed or hung it. */
record Supervisor(List<String> command, Journal journal, Duration caseLimit, Instant deadline) {
  void run() throws IOException, InterruptedException {
    while (true) {
      int known = journal.read().size();
      Process process = new ProcessBuilder(command).inheritIO().start();
      boolean ended = await(process);
      if (ended && process.exitValue() == 0) {
        return;
      }
      if (Instant.now().isAfter(deadline)) {
        failCurrentCase("the stage ran out of time; SLOWDOWN=3 allows three times as much");
        return;
      } else if (!ended) {
        failCurrentCase("it did not end within " + caseLimit.toSeconds() + " s");
      } else if (process.exitValue() != Report.RESTART) {
        failCurrentCase("the JVM died with exit code " + process.exitValue());
      }
      if (journal.read().size() == known) {
        journal.add(Status.FAILED, "the remaining cases", "a new JVM did not reach them");
        return;
      }
    }
  }

  /** Whether the process has ended by itself. If it has not, it is killed. */
  private boolean await(Process process) throws IOException, InterruptedException {
    while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
      if (Instant.now().isAfter(deadline) || isStuckInACase()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().waitFor(5, TimeUnit.SECONDS);
        return false;
      }
    }
    return true;
  }

  private boolean isStuckInACase() throws IOException {
    Instant written = Files.getLastModifiedTime(journal.file()).toInstant();
    return Instant.now().isAfter(written.plus(caseLimit))
        && !journal.with(Status.STARTED).isEmpty();
  }

  private void failCurrentCase(String cause) {
    var unfinished = journal.with(Status.STARTED).stream().map(Journal.Entry::name);
    journal.add(Status.FAILED, unfinished.findFirst().orElse("between cases"), cause);
  }
}
