package dev.lockstep.runtime.internal.training;

import dev.lockstep.runtime.internal.store.State;
import java.util.Map;

/** Follows one logged value, and remembers its best. */
final class Monitor {
  private final String name;
  private final double sign;
  private final double margin;
  private double best = Double.POSITIVE_INFINITY;

  Monitor(String name, boolean higherIsBetter, double margin) {
    this.name = name;
    this.sign = higherIsBetter ? -1 : 1;
    this.margin = Math.abs(margin);
  }

  String name() {
    return name;
  }

  /** Whether an epoch beats the best by more than the margin, which a NaN never does. */
  boolean improves(Map<String, Double> logs) {
    double value = sign * logs.getOrDefault(name, Double.NaN);
    boolean better = value + margin < best;
    if (better) {
      best = value;
    }
    return better;
  }

  void save(State state, String owner) {
    state.put(owner + "/best", best);
  }

  void restore(State state, String owner) {
    best = state.number(owner + "/best");
  }
}
