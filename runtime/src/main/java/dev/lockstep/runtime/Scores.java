package dev.lockstep.runtime;

import dev.lockstep.runtime.internal.console.Figures;
import dev.lockstep.runtime.internal.setup.UsageException;
import java.util.Collections;
import java.util.Map;

/**
 * The losses and metrics of an epoch, a step or an evaluation, over all replicas.
 *
 * @param <M> the model
 */
public final class Scores<M> {
  private final Map<String, Double> values;

  Scores(Map<String, Double> values) {
    this.values = Collections.unmodifiableMap(values);
  }

  /**
   * One of the values.
   *
   * @throws IllegalArgumentException for a {@code VAL_} key, unless these are the scores of an
   *     epoch with validation data
   */
  public double get(MetricKey<M> key) {
    Double value = values.get(key.name());
    if (value == null) {
      throw new UsageException(
          key
              + " is logged only by an epoch with validation data; these scores have "
              + String.join(", ", values.keySet()));
    }
    return value;
  }

  /** All values by name, in the order of the logs. An epoch's include {@code learning_rate}. */
  public Map<String, Double> asMap() {
    return values;
  }

  @Override
  public String toString() {
    return Figures.scores(values);
  }
}
