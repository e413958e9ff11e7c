package dev.lockstep.tests.trainer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.tests.harness.Command;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Safetensors;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a trainer on a pseudo-terminal, with the newest JDK, whose Console needs no terminal. */
class TerminalTest {
  private static final Path SCRIPT = Path.of("/usr/bin/script");
  private static final String SLOW =
      """
      @Mirrored @Sgd @Fit(data = "none", batch = 2)
      abstract class Slow {
        @Input(shape = 1) Tensor x;
        @Dense(units = 1) Tensor guess;
        @Loss Tensor loss = guess.square();

        @Source
        static Dataset read(Path unused) {
          return new Dataset() {
            public long size() { return 64; }
            public void read(long index, Example into) {
              java.util.concurrent.locks.LockSupport.parkNanos(index % 8 == 3 ? 150_000_000 : 0);
              into.set("x", index / 64.0);
            }
          };
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void theBarIsDrawnOnlyOnATerminalAndChangesNoResult() {
    boolean available = System.getProperty("os.name").equals("Linux") && Files.exists(SCRIPT);
    assumeTrue(available || System.getenv("CI") != null, "needs script(1) from util-linux");
    Compilation compiled = Javac.compile(SLOW).orFail();
    List<Jdk> jdks = Jdk.installed();
    String train =
        "\"$JAVA\" --enable-native-access=ALL-UNNAMED demo.SlowTrainer --threads 1 --no-shuffle --out ";

    String screen =
        new Command(
                SCRIPT,
                "-qec",
                train + "shown >/dev/null && " + train + "logged 2>log",
                "/dev/null")
            .in(folder)
            .env("TERM", "xterm")
            .env("JAVA", jdks.get(jdks.size() - 1).home().resolve("bin/java"))
            .env(
                "CLASSPATH",
                compiled.classes() + File.pathSeparator + System.getProperty("java.class.path"))
            .run()
            .orFail()
            .out();

    assertThat(screen)
        .containsPattern("Epoch 1/1  \\[[= ]+] +\\d+/32  [\\d.,]+/s  [\\d.]+m?s left  loss \\d")
        .containsPattern("\033\\[KEpoch 1/1  loss ");
    assertThat(folder.resolve("log"))
        .content()
        .contains("Epoch 1/1  loss ")
        .doesNotContain("\033", "left");
    assertThat(folder.resolve("shown/history.csv"))
        .hasSameBinaryContentAs(folder.resolve("logged/history.csv"));
    assertThat(Safetensors.read(folder.resolve("shown")))
        .isEqualTo(Safetensors.read(folder.resolve("logged")));
  }
}
