package dev.lockstep.tests.gpu;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.gpu.standin.StandIn;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Safetensors;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Paths of the back end that ordinary models and machines do not take. */
@OnStandIn
class CornersTest {
  /** A row this long is summed by a kernel of its own, so its squares pass through memory. */
  private static final int LONG_ROW = 20_000;

  private static final class Models {
    static final Compilation COMPILED =
        Javac.compile(
                """
                @Mirrored @Sgd(learningRate = 0.1)
                abstract class Volume {
                  @Input(shape = {3, 4, 5, 2}) Tensor x;
                  @Conv3D(filters = 3, kernel = 2, padding = Padding.SAME, activation = TANH) Tensor a;
                  @Conv3D(filters = 5, kernel = {2, 3, 2}, strides = {1, 2, 2}, padding = Padding.SAME) Tensor b;
                  @MaxPool(size = 2, padding = Padding.SAME) Tensor pooled;
                  @Loss Tensor loss = pooled.square();
                }
                """,
                """
                @Mirrored @Sgd(learningRate = 0)
                abstract class Distant {
                  @Input(shape = 2) Tensor x;
                  @Dense(units = %1$s) Tensor guess;
                  @Label(shape = %1$s) Tensor y;
                  @Loss Tensor loss = meanSquaredError(y, guess);
                }
                """
                    .formatted(LONG_ROW))
            .orFail();
  }

  @Test
  void aConvolutionFallsBackToChannelsFirst() {
    StandIn.configure("devices=2 channelsLast3d=0");
    GeneratedTrainer trainer = Models.COMPILED.trainer("Volume");
    Path data = npz(Map.of("x", Floats.gaussian(new Random(1), 5, 3, 4, 5, 2)));

    assertClose(
        Safetensors.read(train(trainer, data, "cuda")),
        Safetensors.read(train(trainer, data, "cpu")),
        1e-4);
  }

  @Test
  void labelsAndLossesBeyondTheRangeOfFloat16StayExact() {
    GeneratedTrainer trainer = Models.COMPILED.trainer("Distant");
    Floats x = Floats.gaussian(new Random(1), 2, 2);
    Path data = npz(Map.of("x", x, "y", Floats.of(i -> 100_000 + i, 2, LONG_ROW)));
    List<Object> evaluate =
        List.of("evaluate", "--model", train(trainer, data, "cpu"), "--data", data, "--json");

    double mixed = trainer.run(evaluate, "--precision=mixed_float16").orFail().number("loss");
    double exact = trainer.run(evaluate, "--device=cpu").orFail().number("loss");

    assertThat(mixed).isCloseTo(exact, withinPercentage(0.001));
  }

  private static Path npz(Map<String, Floats> arrays) {
    return Numpy.writeNpz(Scratch.folder().resolve("data.npz"), arrays);
  }

  private static Path train(GeneratedTrainer trainer, Path data, String device) {
    Path run = Scratch.folder().resolve("run");
    trainer
        .run("train", "--data", data, "--out", run, "--batch=4", "--epochs=2", "--device", device)
        .orFail();
    return run;
  }
}
