package dev.lockstep.tests.language;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Safetensors;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Legal models at the edges of the language, against values worked out on paper. */
class UnusualModelsTest {
  private static final Compilation COMPILED =
      Javac.compile(
              """
              @Mirrored @Sgd abstract class Weightless {
                @Input(shape = 2) Tensor x;
                @Label Tensor y;
                @Loss Tensor loss = x;
                @Loss(weight = 2) Tensor again = x;
                Metric label = average(y);
              }
              """,
              """
              @Mirrored @Sgd(learningRate = 1) abstract class Lookup {
                @Input Tensor token;
                @Input(shape = 2) Tensor x;
                @Dense(units = 1, bias = false, init = Init.ZEROS) Tensor value = on(oneHot(token, 3));
                @Loss Tensor loss = value;
              }
              """,
              """
              @Mirrored @Sgd(learningRate = 0) abstract class Regrouped {
                @Input(shape = 2) Tensor x;
                @Dense(units = 4, init = Init.ZEROS, activation = SOFTMAX) Tensor four;
                @Reshape({2, 2}) Tensor pairs;
                @Label Tensor y;
                @Loss Tensor loss = categoricalCrossentropy(oneHot(y, 2).plus(pairs.times(0)), pairs);
              }
              """,
              """
              @Mirrored @Sgd(learningRate = 0) abstract class Units {
                @Hyper static final int UNITS = 2;
                @Hyper static final int PARTS = 1;
                @Input(shape = 2) Tensor x;
                @Dense(units = UNITS / PARTS, init = Init.ONES) Tensor p;
                @Label Tensor y;
                Tensor target = p.times(0).plus(y);
                @Loss Tensor loss = meanSquaredError(target, p);
                Metric accuracy = accuracy(target, p);
              }
              """,
              """
              @Mirrored @AdamW(learningRate = 0.5, weightDecay = 0.5) abstract class Decaying {
                @Hyper static final boolean FIXED = false;
                @Input(shape = 2) Tensor x;
                @Frozen(FIXED) @Dense(units = 1, init = Init.ONES, bias = false) Tensor first;
                @Dense(units = 1, init = Init.ONES, bias = false) Tensor second;
                @Loss Tensor loss = second.times(0);
              }
              """,
              """
              @Mirrored @Sgd(learningRate = 0) @Fit(classWeights = 3) abstract class Positions {
                @Input(shape = {2, 1}) Tensor x;
                @Dense(units = 8, init = Init.ZEROS, activation = SOFTMAX) Tensor p;
                @Label(shape = 2, firstClass = 1) Tensor classes;
                @Loss Tensor loss = sparseCategoricalCrossentropy(classes, p);
                Metric overlap = meanIoU(classes, p);
                Metric ranking = auc(classes.greaterThan(0), x.sum(1).dividedBy(9));
              }
              """)
          .orFail();

  private static final Path DATA =
      Numpy.writeNpz(
          Scratch.folder().resolve("data.npz"),
          Map.of(
              "x",
              new Floats(new float[] {1, 2, 3, 4, 5, 6, 7, 8}, 4, 2),
              "classes",
              new Floats(new float[] {1, 2, 2, 1, 2, 2, 2, 8}, 4, 2),
              "token",
              new Floats(new float[] {0, 2, 2, 2}, 4),
              "y",
              new Floats(new float[] {0, 1, 1, 1}, 4)));

  @Test
  void aModelWithoutWeightsLogsItsTotalAndItsParts() {
    History history = History.read(train("Weightless"));

    assertClose("total", history.last("loss"), 13.5, 1e-6);
    assertClose("the part named loss", history.last("loss_1"), 4.5, 1e-6);
    assertClose("label", history.last("label"), 0.75, 1e-6);
  }

  @Test
  void aScalarInputIndexesATableBesideAnInputThatNothingReads() {
    assertThat(Safetensors.read(train("Lookup")).get("value.kernel").values())
        .containsExactly(-0.25f, 0, -0.75f);
  }

  @Test
  void aSoftmaxThatIsReshapedIsNormalizedOverItsNewRows() {
    assertClose("loss", History.read(train("Regrouped")).last("loss"), Math.log(2), 1e-6);
  }

  @Test
  void accuracyFollowsTheRunsNumberOfUnits() {
    assertClose("first of tied maxima", History.read(train("Units")).last("accuracy"), 1, 1e-6);
    assertClose(
        "side of one half",
        History.read(train("Units", "--set", "UNITS=1")).last("accuracy"),
        0.75,
        1e-6);
  }

  @Test
  void aDivisorOfZeroIsAMessage() {
    Outcome outcome = COMPILED.trainer("Units").run("summary", "--set", "PARTS=0");

    assertThat(outcome.exitCode()).isEqualTo(2);
    assertThat(outcome.err()).contains("divides by zero", "PARTS");
  }

  @Test
  void weightsThatAHyperparameterFreezesDoNotDecay() {
    Map<String, Floats> frozen = Safetensors.read(train("Decaying", "--set", "FIXED=true"));
    Map<String, Floats> free = Safetensors.read(train("Decaying"));

    assertThat(frozen.get("first.kernel").values()).containsOnly(1);
    assertThat(frozen.get("second.kernel").values()).containsOnly(0.75f);
    assertThat(free.get("first.kernel").values()).containsOnly(0.75f);
  }

  @Test
  void classesAtEachPositionCountFromOneAndAreWeighedInTrainingOnly() {
    History history = History.read(train("Positions", "--validation", DATA.toString()));

    assertClose("two of eight count thrice", history.last("loss"), Math.log(8) * 12 / 8, 1e-6);
    assertClose("unweighted", history.last("val_loss"), Math.log(8), 1e-6);
    assertClose("one of three classes, at 2 of 8", history.last("overlap"), 2.0 / 8 / 3, 1e-6);
    assertClose("ten of twelve pairs in order", history.last("ranking"), 10.0 / 12, 1e-6);
  }

  private static Path train(String model, String... options) {
    Path run = Scratch.folder().resolve("run");
    COMPILED
        .trainer(model)
        .run("train", "--data", DATA, "--out", run, "--replicas", 3, List.of(options))
        .orFail();
    return run;
  }
}
