package dev.lockstep.kernels.internal.replicas;

/** A training step met a loss or a gradient that is NaN or infinite, and was not applied. */
public final class NonFiniteException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final long step;

  public NonFiniteException(long step) {
    super("the loss or a gradient is not finite at step " + step);
    this.step = step;
  }

  public long step() {
    return step;
  }
}
