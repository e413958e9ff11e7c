package dev.lockstep.runtime.internal.training;

import dev.lockstep.kernels.internal.replicas.NonFiniteException;

/** Says what a non-finite value in a step means to the user. */
public final class Divergence {
  private Divergence() {}

  public static String explain(NonFiniteException failure) {
    return "training diverged in step "
        + (failure.step() + 1)
        + ": the loss, a gradient or a weight became NaN or infinite; lower the learning rate, set"
        + " clipNorm, scale the inputs, or look for a log, root or division that can leave its range";
  }
}
