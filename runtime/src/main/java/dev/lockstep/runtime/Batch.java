package dev.lockstep.runtime;

import dev.lockstep.runtime.internal.training.Pass;

/**
 * The examples of one training step, which {@link Trainer#step} divides among the replicas. It only
 * says which examples they are, so it is small, and may be kept and used again.
 *
 * @param <M> the model
 */
@SuppressWarnings("UnusedTypeParameter") // It keeps one model's batches from another's trainer.
public final class Batch<M> {
  final Pass pass;
  final long step;

  Batch(Pass pass, long step) {
    this.pass = pass;
    this.step = step;
  }

  /** The number of examples. The last batch of a pass may have fewer than the others. */
  public int size() {
    return pass.order().rows(step);
  }
}
