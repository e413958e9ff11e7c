package dev.lockstep.runtime.internal.cli;

/** A run has obeyed a signal, and has said so. */
final class StoppedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  StoppedException() {
    super("stopped by a signal");
  }
}
