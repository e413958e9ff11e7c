package dev.lockstep.tests.gpu.parity;

import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;

/**
 * A short run of {@code train}, {@code evaluate} and {@code predict} that any device can repeat.
 */
public final class Experiment {
  public static final double TOLERANCE = 1e-4;

  private final String name;
  private final GeneratedTrainer trainer;
  private final List<Object> training;
  private final Path testData;
  private final boolean predicts;
  private Results onCpu;

  /** {@code predicts} says whether the model has the one output that a {@code .npy} file holds. */
  Experiment(
      String name,
      GeneratedTrainer trainer,
      List<Object> training,
      Path testData,
      boolean predicts) {
    this.name = name;
    this.trainer = trainer;
    this.training = training;
    this.testData = testData;
    this.predicts = predicts;
  }

  static Experiment named(String model, List<Experiment> experiments) {
    return experiments.stream()
        .filter(experiment -> experiment.name().equals(model))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No experiment runs " + model));
  }

  /** Fails unless so many GPUs give what one CPU replica gives, and returns how far they are. */
  public double checkOn(int devices) {
    Results actual = run("--device=cuda", "--replicas=" + devices, "--precision=float32");
    actual.assertCloseTo(onCpu(), TOLERANCE);
    return actual.distanceTo(onCpu());
  }

  public Results onCpu() {
    if (onCpu == null) {
      onCpu = run("--device=cpu", "--replicas=1", "--threads=1", "--precision=float32");
    }
    return onCpu;
  }

  public Results run(String... device) {
    List<String> options = List.of(device);
    Path folder = Scratch.folder();
    Path run = folder.resolve("run");
    trainer.run("train", training, "--out", run, options).orFail();
    Results results = Results.of(run);

    List<Object> test = List.of("--model", run, "--data", testData);
    results.addScores(trainer.run("evaluate", test, "--json", options).orFail().out());
    if (predicts) {
      Path out = folder.resolve("predictions.npy");
      trainer.run("predict", test, "--out", out, options).orFail();
      results.arrays().put("predictions", Numpy.readNpy(out));
    }
    return results;
  }

  public String name() {
    return name;
  }

  public GeneratedTrainer trainer() {
    return trainer;
  }

  /** The options of {@code train}, less the device and the folder. */
  public List<Object> training() {
    return training;
  }

  @Override
  public String toString() {
    return name;
  }
}
