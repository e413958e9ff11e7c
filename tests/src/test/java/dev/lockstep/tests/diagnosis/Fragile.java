package dev.lockstep.tests.diagnosis;

import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A run of a model that a row of its data can break, with six steps of six examples an epoch. */
record Fragile(Path folder, Outcome outcome) {
  static final GeneratedTrainer TRAINER =
      Javac.compile(
              """
              @Mirrored
              @Sgd(learningRate = Fragile.RATE, momentum = 0.5)
              @Fit(batch = 6, epochs = 2)
              abstract class Fragile {
                @Hyper static final double RATE = 0.01;

                @Input(shape = 2) Tensor x;
                @Input(shape = 1) Tensor level;
                @Input(shape = 1) Tensor gate;
                Tensor harmless = where(x.greaterThan(0), x.sqrt(), x);
                @Dense(units = 4) Tensor hidden = on(x);
                Tensor logged = level.log();
                Tensor gated = hidden.square().times(gate);
                Tensor root = gated.sqrt();
                Tensor joined = concat(root, logged, harmless);
                @Dropout(0.1) Tensor thinned;
                @Dense(units = 1) Tensor guess;

                @Label(shape = 1) Tensor y;
                @Loss Tensor loss = meanSquaredError(y, guess);
              }
              """)
          .orFail()
          .trainer("Fragile");

  /** Trains on sound data, but for the lines that are {@code planted}; the header is line 1. */
  static Fragile train(Map<Integer, String> planted, Object... options) {
    Path run = Scratch.folder().resolve("run");
    return new Fragile(run, TRAINER.run("--data", data(planted), "--out", run, List.of(options)));
  }

  static Path data(Map<Integer, String> planted) {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder("a,b,level,gate,y\n");
    for (int line = 2; line <= 37; line++) {
      String sound = random.nextFloat(-1, 1) + "," + random.nextFloat(-1, 1) + ",2.5,1,0.5";
      text.append(planted.getOrDefault(line, sound)).append('\n');
    }
    try {
      return Files.writeString(Scratch.folder().resolve("rows.csv"), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
