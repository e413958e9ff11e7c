package dev.lockstep.tests.diagnosis;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.gpu.standin.StandIn;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Safetensors;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What data parallelism tends to get wrong in silence, held to answers worked out by hand. */
class ReplicaRulesTest {
  private static final class Models {
    static final Compilation COMPILED =
        Javac.compile(
                """
                @Mirrored @Sgd(learningRate = Line.RATE, clipNorm = Line.CLIP)
                @EarlyStopping(monitor = "loss", patience = Line.PATIENCE)
                abstract class Line {
                  @Hyper static final double RATE = 0;
                  @Hyper static final double CLIP = 1000;
                  @Hyper static final int PATIENCE = 1000;
                  @Input(shape = 1) Tensor x;
                  @Dense(units = 1, bias = false, l2 = 0.5) Tensor product;
                  @Loss Tensor loss = product.sum();
                  Metric mean = average(x);
                }
                """,
                """
                @Mirrored @Sgd(learningRate = 0) abstract class Noisy {
                  @Input(shape = 1) Tensor x;
                  @BatchNorm(momentum = 0) Tensor normal;
                  @Dense(units = 64) Tensor wide;
                  @Loss Tensor loss = wide.sum();
                  Tensor ones = wide.times(0).plus(1);
                  @Dropout(0.5) Tensor mask;
                  Metric kept = average(mask);
                }
                """)
            .orFail();
  }

  /** The numbers from 1 to 21, whose mean is 11 and whose variance is 110 / 3. */
  private static Path train(String model, int rows, Object... options) {
    Path folder = Scratch.folder();
    Path data =
        Numpy.writeNpz(folder.resolve("x.npz"), Map.of("x", Floats.of(i -> i + 1, rows, 1)));
    Path run = folder.resolve("run");
    Models.COMPILED
        .trainer(model)
        .run("--data", data, "--out", run, "--device", "cpu", List.of(options))
        .orFail();
    return run;
  }

  /** {@code Line}, from a weight of 2: its loss is 2x plus a penalty of 2, its gradient x + 2. */
  private static Path trainLine(Object... options) {
    Path start = Scratch.folder().resolve("start.safetensors");
    Safetensors.write(start, Map.of("product.kernel", Floats.of(i -> 2, 1, 1)));
    return train("Line", 21, "--init", start, List.of(options));
  }

  private static float only(Path run, String weight) {
    return Safetensors.read(run).get(weight).values()[0];
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void eachOfTwentyOneRowsCountsOnceForHundredsOfSteps(int replicas) {
    // The last batch has one row, and so leaves all replicas but one empty.
    History history = History.read(trainLine("--replicas", replicas, "--batch", 4, "--epochs", 50));

    assertThat(history.epochs()).isEqualTo(50);
    assertThat(history.column("mean")).containsOnly(11);
    assertThat(history.column("loss")).containsOnly(24);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aGradientIsAveragedThenPenalizedOnceThenClipped(int replicas) {
    List<Object> step =
        List.of("--replicas", replicas, "--batch", 32, "--epochs", 1, "--set", "RATE=0.1");

    assertClose("free", only(trainLine(step), "product.kernel"), 2 - 0.1 * 13, 1e-6);
    Path clipped = trainLine(step, "--set", "CLIP=12");
    assertClose("clipped", only(clipped, "product.kernel"), 2 - 0.1 * 12, 1e-6);
  }

  @Test
  void batchStatisticsCoverTheGlobalBatch() {
    Path run = train("Noisy", 21, "--replicas", 3, "--batch", 21, "--epochs", 1, "--no-shuffle");

    assertClose("mean", only(run, "normal.moving_mean"), 11, 1e-5);
    assertClose("variance", only(run, "normal.moving_variance"), 110 / 3.0, 1e-5);
  }

  @Test
  void eachReplicaAndEachStepHasAMaskOfItsOwn() {
    List<Object> options = List.of("--epochs", 8, "--batch-per-replica", 1, "--replicas");
    double[] one = History.read(train("Noisy", 1, options, 1)).column("kept");
    double[] two = History.read(train("Noisy", 2, options, 2)).column("kept");

    // A second replica with the first one's mask would leave the average as it was.
    assertThat(two).isNotEqualTo(one);
    assertThat(Arrays.stream(one).distinct().count()).isGreaterThan(2);
  }

  @Test
  void allReplicasStopEarlyOnTheMergedLoss() {
    // Shuffling changes each replica's own loss from epoch to epoch, and never the merged one.
    Path run = trainLine("--replicas", 3, "--batch", 21, "--epochs", 20, "--set", "PATIENCE=3");

    assertThat(History.read(run).column("loss")).containsExactly(24, 24, 24, 24);
  }

  @OnStandIn
  @Test
  void aGpuThatWasNotChosenIsNeverOpened() {
    String thirdFails = "devices=3 fault=fail:cuDevicePrimaryCtxRetain faultAfter=2";

    StandIn.configure(thirdFails);
    Fragile.train(Map.of(), "--device", "cuda", "--replicas", 2).outcome().orFail();
    StandIn.configure(thirdFails);
    assertThat(Fragile.train(Map.of(), "--device", "cuda", "--replicas", 3).outcome().exitCode())
        .isOne();
  }
}
