package dev.lockstep.runtime.internal.cli;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * While open, it holds back the exit that SIGTERM or Ctrl-C asks for, so that a run can be saved.
 */
final class StopSignal implements AutoCloseable {
  private static final int PATIENCE_MINUTES = 5;

  private final Thread hook = new Thread(this::awaitClose, "lockstep-stop");
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean raised;

  private StopSignal() {}

  static StopSignal open() {
    StopSignal signal = new StopSignal();
    try {
      Runtime.getRuntime().addShutdownHook(signal.hook);
    } catch (IllegalStateException alreadyExiting) {
      signal.raised = true;
    }
    return signal;
  }

  boolean isRaised() {
    return raised;
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyExiting) {
      // The hook has been let go.
    }
  }

  private void awaitClose() {
    if (someoneCalledExit()) {
      return;
    }
    raised = true;
    try {
      boolean unused = closed.await(PATIENCE_MINUTES, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A callback or a reader that calls System.exit never returns, so the fit cannot end. */
  private static boolean someoneCalledExit() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(
            frame ->
                frame.getClassName().equals("java.lang.Runtime")
                    && frame.getMethodName().equals("exit"));
  }
}
