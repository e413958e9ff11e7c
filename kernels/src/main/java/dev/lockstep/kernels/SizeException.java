package dev.lockstep.kernels;

/** The hyperparameters or the data's sizes do not give a valid model. */
public final class SizeException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** The message is for the user. */
  public SizeException(String message) {
    super(message);
  }
}
