package dev.lockstep.runtime;

/**
 * Ordinary Java that runs once after each epoch, whatever the number of replicas.
 *
 * @param <M> the model
 */
@FunctionalInterface
public interface Callback<M> {
  /** May evaluate, predict with and save its trainer, but not train or close it. */
  void onEpochEnd(Run<M> run) throws Exception;
}
