package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.internal.cuda.driver.Blocks;
import dev.lockstep.kernels.internal.cuda.driver.Format;

/** Reduces {@code [outer, repeat, inner]} to {@code [outer, inner]}, in a fixed order. */
record Reductions(Script script, String kernel, long inner) {
  static final String SUM = "reduce_sum";
  static final String MAX = "reduce_max";

  /** Eight lanes read a whole line of the cache, and leave the other threads to the rows. */
  private static final int LANES = 8;

  /** Beyond this many rows for each thread, a second launch pays for itself. */
  private static final int ROWS_PER_THREAD = 64;

  static void sumParts(Script script, long count, Tensor parts, Tensor result) {
    new Reductions(script, SUM, result.count()).reduce(count, parts, result);
  }

  void reduce(long repeat, Tensor input, Tensor output) {
    long outer = output.count() / inner;
    if (outer == 0) {
      return;
    }
    long worthwhile = Blocks.toCover(repeat, (long) ROWS_PER_THREAD * Blocks.THREADS / lanes());
    long parts = Math.min(worthwhile, Blocks.toCover(script.mostBlocks(), outer * strips()));
    if (parts == 1) {
      launch(outer, repeat, 1, input, output);
    } else {
      Tensor partial = script.temporary(output.count() * parts, Format.FLOAT32);
      launch(outer, repeat, parts, input, partial);
      launch(outer, parts, 1, partial, output);
    }
  }

  private void launch(long outer, long repeat, long parts, Tensor from, Tensor to) {
    int blocks = (int) Math.min(outer * parts * strips(), script.mostBlocks());
    script.launch(
        kernel, new Blocks(blocks, 1, lanes()), from, to, Argument.of(outer, repeat, inner, parts));
  }

  private int lanes() {
    return Blocks.lanesFor(inner, LANES);
  }

  private long strips() {
    return Blocks.toCover(inner, 4L * lanes());
  }
}
