package dev.lockstep.tests.gpu.check;

import java.util.function.Supplier;

/** Prints a line for each check as it ends, so that a run which is cut short still tells much. */
final class Report {
  private boolean failed;

  /** The check returns its finding, or throws. */
  void check(String name, Supplier<String> check) {
    try {
      System.out.printf("ok      %-44s %s%n", name, check.get());
    } catch (AssertionError | RuntimeException e) {
      failed = true;
      System.out.printf("FAILED  %s%n%s", name, e.toString().indent(8));
    }
  }

  void skip(String name, String reason) {
    System.out.printf("skipped %-44s %s%n", name, reason);
  }

  int exitCode() {
    return failed ? 1 : 0;
  }
}
