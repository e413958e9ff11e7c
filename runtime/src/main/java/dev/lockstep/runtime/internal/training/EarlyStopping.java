package dev.lockstep.runtime.internal.training;

import org.jspecify.annotations.Nullable;

/** Stops a fit whose monitor has stalled. */
final class EarlyStopping implements Hook {
  private final Monitor monitor;
  private final int patience;
  private final boolean restoreBest;
  private int waited;
  private @Nullable Snapshot best;

  EarlyStopping(Monitor monitor, int patience, boolean restoreBest) {
    this.monitor = monitor;
    this.patience = patience;
    this.restoreBest = restoreBest;
  }

  @Override
  public void afterEpoch(Fit fit) {
    if (monitor.improves(fit.logs())) {
      waited = 0;
      best = restoreBest ? Snapshot.of(fit, monitor) : null;
    } else if (++waited >= patience && fit.epoch() > 0) {
      int last = fit.epoch() + 1 - waited;
      String since = last > 0 ? " since epoch " + last : "";
      fit.note("Stopping early: " + monitor.name() + " has not improved" + since + ".");
      fit.stop();
    }
  }

  /** {@code @KeepBest} has the last word on the result. */
  @Override
  public void finish(Fit fit) {
    if (best != null && !fit.keeps()) {
      fit.keep(best);
    }
  }
}
