package dev.lockstep.kernels.internal.convolution;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.dnnl.Convolutions;
import dev.lockstep.kernels.internal.dnnl.Directions;
import dev.lockstep.kernels.internal.dnnl.Session;

/** Chooses how to convolve. */
public final class Algorithms {
  private Algorithms() {}

  public static Directions choose(Session session, Window window, long examples) {
    if (session.isNarrow() || window.groups() > 1) {
      return new Convolutions(session, window, examples);
    }
    return Winograd.pays(window, examples)
        ? new Winograd(session, window, examples)
        : new Folded(session, window, examples);
  }
}
