package dev.lockstep.runtime;

/**
 * Names a loss or a metric of the model {@code M}. The generated trainer has one constant for each,
 * such as {@code DigitsTrainer.ACCURACY} and {@code DigitsTrainer.VAL_ACCURACY}.
 *
 * @param <M> the model
 */
@SuppressWarnings("UnusedTypeParameter") // It keeps one model's keys from another's scores.
public final class MetricKey<M> {
  private final String name;

  /** For generated trainers. */
  public MetricKey(String name) {
    this.name = name;
  }

  /** The name in the logs, such as {@code val_accuracy}. */
  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return name;
  }
}
