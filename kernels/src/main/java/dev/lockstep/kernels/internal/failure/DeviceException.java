package dev.lockstep.kernels.internal.failure;

/** A device cannot do what was asked of it. The message gives the cause and the remedy. */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DeviceException(String message) {
    super(message);
  }

  public DeviceException(String message, Throwable cause) {
    super(message, cause);
  }
}
