package dev.lockstep.tests.gpu;

import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A small model that calls every library. Its fields have names that C++ would refuse. */
final class Small {
  static final GeneratedTrainer TRAINER =
      Javac.compile(
              """
              @Mirrored
              @Sgd(learningRate = Small.RATE)
              @Fit(batch = 4, epochs = 2)
              abstract class Small {
                @Hyper static final double RATE = 0.05;
                @Hyper static final int UNITS = 3;

                @Input(shape = {5, 2}) Tensor x;
                @Conv1D(filters = 3, kernel = 2, activation = TANH) Tensor template;
                @BatchNorm Tensor größe;
                @Flatten Tensor row;
                @Dense(units = UNITS) Tensor linux;
                @Dense(units = 1) Tensor NULL;

                @Label(shape = 1) Tensor y;
                @Loss Tensor union = meanSquaredError(y, NULL);
              }
              """)
          .orFail()
          .trainer("Small");

  private static final Path DATA = data();

  private Small() {}

  private static Path data() {
    Floats x = Floats.gaussian(new Random(1), 10, 5, 2);
    Floats y = Floats.of(i -> Math.sin(i), 10, 1);
    return Numpy.writeNpz(Scratch.folder().resolve("data.npz"), Map.of("x", x, "y", y));
  }

  static List<Object> training(Object... options) {
    List<Object> usual = List.of("train", "--data", DATA, "--out", Scratch.folder().resolve("run"));
    return Stream.concat(usual.stream(), Stream.of(options)).toList();
  }

  static Outcome train(Object... options) {
    return TRAINER.run(training(options));
  }
}
