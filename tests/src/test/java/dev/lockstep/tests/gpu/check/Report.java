package dev.lockstep.tests.gpu.check;

import dev.lockstep.tests.gpu.check.Journal.Status;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs a stage's cases, less those that an earlier JVM has finished.
 *
 * @param canGoOn is asked after a failure; if the answer is no, a new JVM takes over
 */
record Report(Journal journal, BooleanSupplier canGoOn) {
  /** The exit code that asks for a new JVM. */
  static final int RESTART = 75;

  /** Thrown by a case that this machine cannot run. */
  static final class Skip extends RuntimeException {
    private static final long serialVersionUID = 1;

    Skip(String reason) {
      super(reason);
    }
  }

  /** The check returns its finding, or throws. */
  void check(String name, Supplier<String> check) {
    if (!journal.read().containsKey(name)) {
      attempt(name, check, finding -> finding);
    }
  }

  /** Makes what later cases need. Every JVM does so anew, unless it has come to nothing before. */
  <T> Optional<T> prepare(String name, Supplier<T> work) {
    Journal.Entry earlier = journal.read().get(name);
    return earlier == null || earlier.status() == Status.OK
        ? attempt(name, work, result -> "")
        : Optional.empty();
  }

  private <T> Optional<T> attempt(String name, Supplier<T> work, Function<T, String> finding) {
    journal.add(Status.STARTED, name, "");
    try {
      T result = work.get();
      journal.add(Status.OK, name, finding.apply(result));
      return Optional.of(result);
    } catch (Skip e) {
      journal.add(Status.SKIPPED, name, e.getMessage());
    } catch (RuntimeException | Error e) {
      journal.add(Status.FAILED, name, e + (e.getCause() == null ? "" : "\n" + e.getCause()));
      if (!canGoOn.getAsBoolean()) {
        System.exit(RESTART);
      }
    }
    return Optional.empty();
  }
}
