package dev.lockstep.kernels.internal.replicas;

/** A training step met a loss or a gradient that is NaN or infinite, and was not applied. */
public class NonFiniteException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final long step;

  public NonFiniteException(long step) {
    this(step, "the loss or a gradient is not finite at step " + step);
  }

  public NonFiniteException(long step, String message) {
    super(message);
    this.step = step;
  }

  public long step() {
    return step;
  }
}
