package dev.lockstep.tests.stored;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Json;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens what {@code bench/record-stored b05c019 1} recorded. The block comes from its jar. */
class StoredFilesTest {
  private static final String FOLDER = "tests/src/test/resources/stored/";
  private static final Path STORED = Checkout.path(FOLDER + "1");
  private static final Path DATA = Checkout.path(FOLDER + "members.csv");
  private static final GeneratedTrainer TRAINER =
      new Javac()
          .against(STORED.resolve("block.jar"))
          .run(Checkout.text(FOLDER + "Members.java"))
          .orFail()
          .trainer("club.Members");

  /** Another CPU rounds otherwise. */
  private static final double TOLERANCE = 1e-4;

  @TempDir Path folder;

  @Test
  void aRunGivesItsScoresAndPredictions() throws IOException {
    Outcome scores = run("evaluate", "--model", STORED.resolve("run"), "--json");
    var recorded = Json.parse(Files.readString(STORED.resolve("scores.json")));
    for (String name : List.of("loss", "head.accuracy")) {
      assertClose(name, scores.number(name), recorded.get(name).doubleValue(), TOLERANCE);
    }

    Path file = folder.resolve("predictions.csv");
    run("predict", "--model", STORED.resolve("run"), "--out", file).orFail();
    assertSameTable(file, STORED.resolve("predictions.csv"));
  }

  @Test
  void aCheckpointInMidEpochEndsAsTheUnbrokenRunDid() throws IOException {
    Path run = copy("mid-epoch");

    // The second start reads the checkpoint that the first has migrated.
    assertThat(run("train", "--out", run, "--resume", "--epochs", 2).orFail().err())
        .contains("Resuming after step 3 of epoch 1");
    run("train", "--out", run, "--resume").orFail();

    assertSameTable(run.resolve("history.csv"), STORED.resolve("run/history.csv"));
    assertClose(
        Safetensors.read(run.resolve("weights.safetensors")),
        Safetensors.read(STORED.resolve("run/weights.safetensors")),
        TOLERANCE);
  }

  @Test
  void aFinishedRunGoesOnButNotWithOtherSettings() throws IOException {
    Path run = copy("run");

    assertThat(run("train", "--out", run, "--resume", "--seed", 5, "--set", "head.UNITS=5").err())
        .contains("the seed was 0, and is now 5", "'head.hidden.bias' was (6), and is now (5)");
    run("train", "--out", run, "--resume", "--epochs", 4).orFail();

    assertThat(History.read(run).epochs()).isEqualTo(4);
    assertThat(History.read(run).rows())
        .startsWith(History.read(STORED.resolve("run")).rows().get(0));
  }

  @Test
  void aSweepAddsTheTrialThatItWouldHave() throws IOException {
    Path sweep = copy("sweep");

    run("sweep", "--out", sweep, "--resume", "--epochs", 1, "--trials", 2).orFail();

    assertSameTable(sweep.resolve("trials.csv"), STORED.resolve("trials.csv"));
  }

  /** Otherwise the other tests would pass with no migration at all. */
  @Test
  void aNewRunReadsTheSameTableOtherwise() throws IOException {
    Path run = folder.resolve("new");

    String said = run("train", "--out", run, "--skip-bad", "--epochs", 1).err();

    assertThat(said).contains("\"NA\"");
    assertThat(run("train", "--out", run, "--text", "plan", "--epochs", 1).orFail().err())
        .contains("grouped by class");
  }

  private static Outcome run(String command, Object... options) {
    return TRAINER.run(command, "--data", DATA, List.of(options));
  }

  private Path copy(String name) throws IOException {
    try (var files = Files.walk(STORED.resolve(name))) {
      for (Path file : files.toList()) {
        Files.copy(file, folder.resolve(STORED.relativize(file).toString()));
      }
    }
    return folder.resolve(name);
  }

  private static void assertSameTable(Path actual, Path recorded) throws IOException {
    String[] cells = Files.readString(actual).split("[,\r\n]+", -1);
    String[] expected = Files.readString(recorded).split("[,\r\n]+", -1);
    assertThat(cells).hasSameSizeAs(expected);
    for (int i = 0; i < cells.length; i++) {
      if (expected[i].matches("-?\\d.*")) {
        assertClose(
            "cell " + i, Double.parseDouble(cells[i]), Double.parseDouble(expected[i]), TOLERANCE);
      } else {
        assertThat(cells[i]).isEqualTo(expected[i]);
      }
    }
  }
}
