package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Histogram;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;

/** The operations in which a tensor's values name rows of a table, or bins of a histogram. */
record Lookups(Script script) {
  /** Every thread of a scatter reads all indices, so more threads than this would only add work. */
  private static final long SCATTERING_THREADS = 1 << 15;

  void gather(long width, Buffer indices, Buffer table, Buffer output) {
    long count = indices.count(script.rows);
    script.forEach(
        "gather",
        count * Blocks.toCover(width, 4),
        Argument.of(table.elements() / width, width),
        script.tensor(indices),
        Argument.of(count),
        script.tensor(table),
        script.tensor(output));
  }

  void scatter(long width, Buffer indices, Buffer outputGradient, Buffer gradient) {
    long rows = gradient.elements() / width;
    long owners = Long.highestOneBit(Math.max(1, Math.min(rows, SCATTERING_THREADS / width)));
    script.clear(script.tensor(gradient));
    script.forEach(
        "scatter",
        owners * width,
        Argument.of(rows, width),
        script.tensor(indices),
        Argument.of(indices.count(script.rows)),
        script.tensor(outputGradient),
        script.tensor(gradient),
        Argument.of(owners));
  }

  void count(Histogram histogram, Buffer values) {
    long count = values.count(script.rows);
    script.forEach(
        "count_bins",
        count,
        script.tensor(values),
        Argument.of(count),
        Argument.of(script.station.ledger().parts(histogram.first())),
        Argument.of(script.mostBlocks()),
        Argument.of(histogram.bins()));
  }
}
