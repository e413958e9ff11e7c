package dev.lockstep.tests.trainer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Outcome;

/** What every expected failure of a command has in common. */
final class Refusals {
  private Refusals() {}

  static void assertRefused(Outcome outcome, String... words) {
    assertFailed(outcome, 2, words);
  }

  static void assertFailed(Outcome outcome, int exitCode, String... words) {
    assertThat(outcome.err())
        .contains("error: ")
        .contains(words)
        .doesNotContain("\tat ", "Exception");
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.exitCode()).isEqualTo(exitCode);
  }
}
