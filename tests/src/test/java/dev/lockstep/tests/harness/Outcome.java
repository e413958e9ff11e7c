package dev.lockstep.tests.harness;

import com.fasterxml.jackson.databind.JsonNode;

/** How a command ended, and what it printed. */
public record Outcome(int exitCode, String out, String err) {
  /** Fails the test unless the exit code is 0. */
  public Outcome orFail() {
    if (exitCode != 0) {
      throw new AssertionError("Exit code " + exitCode + "\n" + out + err);
    }
    return this;
  }

  /** A number in the object that a successful {@code --json} printed. */
  public double number(String key) {
    JsonNode value = Json.parse(orFail().out).path(key);
    if (!value.isNumber()) {
      throw new AssertionError("No number '" + key + "' in " + out);
    }
    return value.doubleValue();
  }
}
