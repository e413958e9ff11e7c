package dev.lockstep.tests.gpu.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.gpu.check.Journal.Status;
import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The GPU check goes on after a case has failed, in whatever way. */
class SupervisorTest {
  @Test
  void everyCaseGetsItsTurn() throws Exception {
    Journal journal = supervise(Duration.ofMinutes(1), "passes", "crashes", "fails", "passes too");

    assertThat(journal.with(Status.OK))
        .map(Journal.Entry::name)
        .containsExactly("passes", "passes too");
    assertThat(journal.with(Status.FAILED))
        .map(Journal.Entry::detail)
        .containsExactly("the JVM died with exit code 134", "java.lang.AssertionError: two lines");
  }

  @Test
  void aHungCaseIsEnded() throws Exception {
    Journal journal = supervise(Duration.ofSeconds(2), "hangs", "passes");

    assertThat(journal.read().get("hangs").detail()).isEqualTo("it did not end within 2 s");
    assertThat(journal.read().get("passes").status()).isEqualTo(Status.OK);
  }

  private static Journal supervise(Duration caseLimit, String... cases)
      throws IOException, InterruptedException {
    Journal journal = new Journal(Files.createFile(Scratch.folder().resolve("journal")));
    List<String> command =
        List.of(
            Jdk.current().home().resolve("bin/java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            SupervisorTest.class.getName(),
            journal.file().toString(),
            String.join(",", cases));
    new Supervisor(command, journal, caseLimit, Instant.now().plusSeconds(120)).run();
    return journal;
  }

  /** A stage whose cases do what their names say, and which asks for a new JVM after a failure. */
  public static void main(String[] args) {
    System.setOut(System.err); // Maven's test runner reads the standard output.
    Report report = new Report(new Journal(Path.of(args[0])), () -> false);
    for (String name : args[1].split(",", -1)) {
      report.check(
          name,
          () -> {
            switch (name) {
              case "crashes" -> Runtime.getRuntime().halt(134);
              case "hangs" -> new CompletableFuture<>().join();
              case "fails" -> throw new AssertionError("two\nlines");
              default -> {}
            }
            return "";
          });
    }
  }
}
