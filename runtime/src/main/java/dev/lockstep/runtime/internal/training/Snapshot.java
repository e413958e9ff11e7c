package dev.lockstep.runtime.internal.training;

import dev.lockstep.runtime.internal.store.NamedArray;
import java.util.List;

/** The weights at the end of the epoch in which {@code monitor} was best. */
record Snapshot(int epoch, String monitor, List<NamedArray> weights) {
  static Snapshot of(Fit fit, Monitor monitor) {
    return new Snapshot(fit.epoch(), monitor.name(), fit.engine().weights());
  }

  String description() {
    return "epoch " + (epoch + 1) + ", which had the best " + monitor;
  }
}
