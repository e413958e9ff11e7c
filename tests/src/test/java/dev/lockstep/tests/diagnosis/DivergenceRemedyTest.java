package dev.lockstep.tests.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Doing what the report of a divergence says lets the run finish. */
class DivergenceRemedyTest {
  private static final GeneratedTrainer TRAINER =
      Javac.compile(
              """
              @Mirrored
              @AdamW(learningRate = Brittle.RATE, weightDecay = Brittle.DECAY)
              @Fit(batch = 2, epochs = 4)
              abstract class Brittle {
                @Hyper static final double RATE = 0.01;
                @Hyper static final double DECAY = 0;
                @Hyper static final double FLOOR = -1e7;
                @Hyper static final double BOUND = 1e7;
                @Hyper static final double GAIN = 1;

                @Input(shape = 1) Tensor x;
                @Input(shape = 1) Tensor level;
                @Input(shape = 1) Tensor power;
                Tensor logged = level.clip(FLOOR, 1e7).log();
                Tensor grown = power.clip(-BOUND, BOUND).exp();
                Tensor joined = concat(x, logged, grown.plus(1).log());
                @Dense(units = 1) Tensor guess;

                @Label(shape = 1) Tensor y;
                @Loss Tensor loss = meanSquaredError(y, guess).times(GAIN);
              }
              """)
          .orFail()
          .trainer("Brittle");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1,-1,1,1   | GAIN=1    | as with clip(1e-7, 1e7)         | 1,-1,1,1  | FLOOR=1e-7
          1,1,99,1   | GAIN=1    | as with clip(-30, 30)           | 1,1,99,1  | BOUND=30
          1e25,1,1,1 | GAIN=1    | "x" holds 1.0e+25; correct it   | 2,1,1,1   | GAIN=1
          1,1,1,1e25 | GAIN=1    | scale such values down          | 1,1,1,10  | GAIN=1
          1,1,1,1    | RATE=1e21 | lower the learning rate from    | 1,1,1,1   | RATE=0.1
          1,1,1,1    | RATE=3e38 | lower the learning rate from    | 1,1,1,1   | RATE=0.1
          1,1,1,1    | DECAY=300 | or weightDecay                  | 1,1,1,1   | DECAY=1
          1,1,1,1    | GAIN=1e25 | check the model's constants     | 1,1,1,1   | GAIN=1
          """)
  void eachRemedyWorks(String row, String setting, String remedy, String newRow, String newSetting)
      throws IOException {
    Outcome diverged = train(row, setting);

    assertThat(diverged.exitCode()).isEqualTo(3);
    // Adam's steps are as large with clipping as without it.
    assertThat(diverged.err()).contains(remedy).doesNotContain("clipNorm");
    assertThat(train(newRow, newSetting).exitCode()).isZero();
  }

  private static Outcome train(String row, String setting) throws IOException {
    Path folder = Scratch.folder();
    Path data = Files.writeString(folder.resolve("rows.csv"), "x,level,power,y\n0,2,0,3\n" + row);
    return TRAINER.run("--data", data, "--out", folder.resolve("run"), "--set", setting);
  }
}
