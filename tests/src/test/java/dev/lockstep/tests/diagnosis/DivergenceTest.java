package dev.lockstep.tests.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.runtime.Datasets;
import dev.lockstep.runtime.DivergedException;
import dev.lockstep.runtime.Settings;
import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.gpu.standin.StandIn;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Safetensors;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each report names the origin, and never the NaN in the branch that {@code harmless} leaves. */
class DivergenceTest {
  private static final String NEGATIVE_LEVEL = "0.5,0.5,-1,1,0.5";
  private static final String CLOSED_GATE = "0.5,0.5,2.5,0,0.5";

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void onTheCpu(int replicas) {
    assertAllAreExplained("cpu", replicas);
  }

  @OnStandIn
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void onGpus(int replicas) {
    StandIn.configure("devices=3");
    assertAllAreExplained("cuda", replicas);
  }

  private static void assertAllAreExplained(String device, int replicas) {
    List<Object> where = List.of("--device", device, "--replicas", replicas, "--no-shuffle");
    assertThat(report(Map.of(12, NEGATIVE_LEVEL), where))
        .contains("in step 2, on replica " + (replicas - 1) + ": the value of logged is not")
        .contains("the log of zero", "1 of the batch's 6", "rows.csv, line 12", "clip(");
    assertThat(report(Map.of(34, CLOSED_GATE, 35, CLOSED_GATE), where))
        .contains("in step 6, on replica " + replicas / 2 + ": the gradient that root passes back")
        .contains("to gated is not finite", "2 of the batch's 6", "line 34", "line 35", "slope");
    assertThat(report(Map.of(), where, "--set", "RATE=1e21"))
        .contains("in step 2", "the value of gated is not finite", "lower the learning rate");
    assertThat(report(Map.of(), where, "--set", "RATE=3e38"))
        .contains("in step 1", "the update of guess.", "lower the learning rate from 3.0E38");
  }

  @Test
  void aShuffledExampleIsFoundInItsFileWithItsColumn() {
    String report =
        report(Map.of(20, "0.5,1e25,2.5,1,0.5"), "--shuffle-split", "--validation-split", 0.05);

    assertThat(report).contains("the value of gated", "1 of the batch's");
    assertThat(report).containsPattern("remedy: .*rows.csv, line 20, column .*b.* holds 1.0e\\+25");
  }

  @OnStandIn
  @Test
  void anOverflowOfFloat16IsToldApart() {
    assertThat(
            report(
                Map.of(3, "6e4,6e4,2.5,100,0.5"),
                List.of("--device", "cuda", "--precision", "mixed_float16", "--no-shuffle")))
        .contains("in step 1", "overflows float16", "line 3", "mixed_bfloat16");
  }

  @OnStandIn
  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cuda"})
  void theFolderKeepsTheLastGoodEpoch(String device) {
    List<Object> options = List.of("--device", device, "--no-shuffle", "--steps-per-epoch", 3);
    Fragile broken = Fragile.train(Map.of(27, NEGATIVE_LEVEL), options);
    Fragile sound = Fragile.train(Map.of(), options, "--epochs", 1);

    assertThat(broken.outcome().exitCode()).isEqualTo(3);
    assertThat(broken.outcome().err()).contains("in step 5", "line 27");
    assertThat(Safetensors.read(broken.folder())).isEqualTo(Safetensors.read(sound.folder()));
  }

  @OnStandIn
  @Test
  void aDecayThatWouldOverflowTheWeightsIsRefused() {
    var trainer =
        Javac.compile(
                """
                @Mirrored @AdamW(learningRate = Decaying.RATE, weightDecay = 0.5)
                abstract class Decaying {
                  @Hyper static final double RATE = 3.9;
                  @Input(shape = 4) Tensor x;
                  @Dense(units = 1, activation = TANH) Tensor guess;
                  @Label(shape = 1) Tensor y;
                  @Loss Tensor loss = meanSquaredError(y, guess);
                }
                """)
            .orFail()
            .trainer("Decaying");
    for (String device : List.of("cpu", "cuda")) {
      List<Object> run =
          List.of("--data", Fragile.data(Map.of()), "--out", Scratch.folder(), "--device", device);

      assertThat(trainer.run(run, "--set", "RATE=4.1").err()).contains("step 1", "weightDecay");
      trainer.run(run).orFail();
    }
  }

  @Test
  void aLoopOfStepsGetsTheSameReport() {
    Path data = Fragile.data(Map.of(30, NEGATIVE_LEVEL));
    try (var trainer = Fragile.TRAINER.open(Settings.defaults())) {
      assertThatThrownBy(() -> trainer.batches(Datasets.open(data)).forEach(trainer::step))
          .isInstanceOf(DivergedException.class)
          .hasMessageContainingAll("the value of logged", "rows.csv, line 30");
    }
  }

  private static String report(Map<Integer, String> planted, Object... options) {
    var outcome = Fragile.train(planted, options).outcome();
    assertThat(outcome.exitCode()).as(outcome.err()).isEqualTo(3);
    assertThat(outcome.err()).doesNotContain("\tat ");
    return outcome.err().substring(outcome.err().indexOf("error: "));
  }
}
