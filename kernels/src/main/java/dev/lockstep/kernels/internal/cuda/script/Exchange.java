package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;
import org.jspecify.annotations.Nullable;

/** Gathers gradients into buckets for the all-reduce, and judges the step once all are back. */
final class Exchange {
  /** Large enough for a link's full speed, and small enough to start early in the backward pass. */
  private static final long BUCKET_FLOATS = 1 << 20;

  private @Nullable Buffer first;
  private long length;

  /** Gradients arrive in the order of their places, with zeros between them. */
  void add(Script script, Buffer gradient) {
    if (first == null) {
      first = gradient;
    }
    length = gradient.offset() + gradient.elements() - first.offset();
    if (length >= BUCKET_FLOATS) {
      send(script);
    }
  }

  private void send(Script script) {
    if (first != null) {
      script.allReduce(Collective.Type.FLOAT, script.station.address(first), length);
      first = null;
    }
  }

  /**
   * Sums the tallies and the last bucket over the replicas, and waits for all that is under way.
   */
  void finish(Script script) {
    Ledger ledger = script.station.ledger();
    script.launch("sum_tallies", Blocks.line(ledger.count()), ledger.argument());
    send(script);
    script.allReduce(Collective.Type.DOUBLE, ledger.tallies(), ledger.count());
    script.join();
  }

  /** Looks for a gradient that is not finite; and divides all by the loss scale if asked. */
  static void inspect(Script script, boolean unscales) {
    Tensor gradients = script.tensor(script.station.layout().flatGradients());
    script.forEach(
        "inspect",
        (gradients.count() + 3) / 4,
        Argument.of(script.station.ledger().step()),
        gradients,
        Argument.of(gradients.count()),
        Argument.flag(unscales));
  }

  /** Decides whether the update happens, and adds the tallies to the totals. */
  static void judge(Script script) {
    Ledger ledger = script.station.ledger();
    script.launch("judge", Blocks.line(1), ledger.argument(), Argument.flag(ledger.scales()));
  }

  /** Ends an evaluation. */
  void post(Script script) {
    finish(script);
    script.launch("post", Blocks.line(1), script.station.ledger().argument());
  }
}
