package dev.lockstep.runtime.internal.training;

/** A callback, built in or the user's, that runs between the epochs of a fit. */
public interface Hook {
  default void beforeEpoch(Fit fit) {}

  default void afterEpoch(Fit fit) {}

  /** After the last epoch, whether or not a callback stopped the fit. */
  default void finish(Fit fit) {}
}
