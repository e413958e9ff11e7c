package dev.lockstep.runtime.internal.training;

/** Makes the best epoch's weights the result of a fit. */
record KeepBest(Monitor monitor) implements Hook {
  @Override
  public void afterEpoch(Fit fit) {
    if (monitor.improves(fit.logs())) {
      fit.keep(Snapshot.of(fit, monitor));
    }
  }
}
