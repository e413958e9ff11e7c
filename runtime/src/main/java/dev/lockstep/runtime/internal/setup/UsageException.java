package dev.lockstep.runtime.internal.setup;

import org.jspecify.annotations.Nullable;

/** A setting or a stored file cannot be used. The message gives the cause and the remedy. */
public final class UsageException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public UsageException(@Nullable String message) {
    super(message);
  }

  public UsageException(@Nullable String message, Throwable cause) {
    super(message, cause);
  }

  /** Refuses a {@code value} of {@code what} that breaks {@code rule}. */
  public static void require(boolean holds, String what, String rule, @Nullable Object value) {
    if (!holds) {
      throw new UsageException(what + " must be " + rule + ", but is " + value);
    }
  }
}
