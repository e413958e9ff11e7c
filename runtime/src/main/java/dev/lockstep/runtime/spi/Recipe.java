package dev.lockstep.runtime.spi;

import java.util.List;

/**
 * How a model's annotations ask for it to be trained, given a run's hyperparameters.
 *
 * @param replicas 0 to let the device decide
 * @param batch 0 where {@code batchPerReplica} is given instead
 */
public record Recipe(
    int replicas,
    double learningRate,
    int epochs,
    int batch,
    int batchPerReplica,
    double validationSplit,
    boolean shuffleSplit,
    long seed,
    List<Rule> rules) {

  /** A built-in callback. */
  public sealed interface Rule {
    /** The logged value that it watches. */
    String monitor();
  }

  /** See {@link dev.lockstep.EarlyStopping}. */
  public record EarlyStopping(String monitor, int patience, double minDelta, boolean restoreBest)
      implements Rule {}

  /** See {@link dev.lockstep.ReduceOnPlateau}. */
  public record ReduceOnPlateau(String monitor, double factor, int patience, double minLearningRate)
      implements Rule {}

  /** See {@link dev.lockstep.KeepBest}. */
  public record KeepBest(String monitor) implements Rule {}
}
