package dev.lockstep;

/**
 * A score that is summed over all replicas and logged under its field's name, and with {@code val_}
 * before it for validation. {@link Ops} makes them; ordinary Java reads one through its key in the
 * generated trainer.
 */
public abstract class Metric {
  private Metric() {}
}
