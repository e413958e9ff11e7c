package dev.lockstep.runtime.internal.profile;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Where the time of a training step goes, in mean seconds per step.
 *
 * @param compute the update included
 * @param parts input, each layer, exchange and update; empty unless the run was profiled
 */
public record TimeSplit(
    long steps, double input, double compute, double exchange, List<Part> parts) {
  /** A row of the profile. */
  public record Part(String name, double seconds) {}

  public double total() {
    return input + compute + exchange;
  }

  /** What to tell a user whose devices spend most of a step waiting. */
  public Optional<String> warning() {
    if (input > total() / 2) {
      return Optional.of(
          shares("input")
              + "; keep the data on a local disk, make Dataset.read faster, or leave cores to the"
              + " readers with --threads");
    } else if (exchange > total() / 2) {
      return Optional.of(
          shares("the exchange between replicas")
              + "; raise the batch size, or use fewer replicas");
    }
    return Optional.empty();
  }

  private String shares(String culprit) {
    double percent = 100 / total();
    return String.format(
        Locale.ROOT,
        "%s takes most of a step (input %.0f%%, compute %.0f%%, exchange %.0f%%)",
        culprit,
        input * percent,
        compute * percent,
        exchange * percent);
  }
}
