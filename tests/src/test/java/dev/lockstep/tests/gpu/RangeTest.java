package dev.lockstep.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Mixed precision narrows activations, and nothing that a label or a loss passes through. */
@OnStandIn
class RangeTest {
  /** Rows this long are summed apart, so the squares take the prediction's place in memory. */
  private static final String DISTANT =
      """
      @Mirrored @Sgd(learningRate = 1e-9)
      abstract class Distant {
        @Input(shape = 2) Tensor x;
        @Dense(units = 20_000) Tensor guess;
        @Label(shape = 20_000) Tensor y;
        @Loss Tensor loss = guess.minus(y).square().sum().sqrt();
      }
      """;

  @Test
  void labelsAndLossesMayLieBeyondFloat16() {
    GeneratedTrainer trainer = Javac.compile(DISTANT).orFail().trainer("Distant");
    Floats x = Floats.gaussian(new Random(1), 2, 2);
    Floats y = Floats.of(i -> 100_000 + i, 2, 20_000);
    Path data = Numpy.writeNpz(Scratch.folder().resolve("data.npz"), Map.of("x", x, "y", y));
    Path run = Scratch.folder().resolve("run");
    trainer.run("train", "--data", data, "--out", run, "--precision=mixed_float16").orFail();
    List<Object> evaluate = List.of("evaluate", "--model", run, "--data", data, "--json");

    double mixed = trainer.run(evaluate, "--precision=mixed_float16").orFail().number("loss");
    double exact = trainer.run(evaluate, "--device=cpu").orFail().number("loss");

    assertThat(mixed).isCloseTo(exact, withinPercentage(0.001));
  }
}
