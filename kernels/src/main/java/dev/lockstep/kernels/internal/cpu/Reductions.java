package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import java.util.Arrays;

/** The reductions that no fused kernel takes: over middle axes, or over very long rows. */
final class Reductions {
  private static final int CHUNK = 1024;

  /** The rows of one chunk are reduced by a scalar loop, so they should be a small part. */
  private static final int FEWEST_CHUNKS = 8;

  /** So many rows are summed in floats, before rounding can build up. */
  private static final int FEW_ROWS = 16;

  private final Worker worker;
  private final CpuTile tile;
  private final ColumnSum sum = new ColumnSum();

  Reductions(Worker worker, CpuTile tile) {
    this.worker = worker;
    this.tile = tile;
  }

  void reduce(boolean maximum, long repeat, int inner, Buffer input, Buffer output) {
    int chunk = (int) Math.max(1, Math.min(CHUNK / inner, repeat / FEWEST_CHUNKS)) * inner;
    float[] result = tile.scratch(1, chunk);
    long length = repeat * inner;
    long groups = output.count(worker.rows()) / inner;
    long end = worker.share.end(groups);
    for (long group = worker.share.start(groups); group < end; group++) {
      long from = input.offset() + group * length;
      if (maximum) {
        maxima(from, length, chunk, inner, result);
      } else if (repeat <= FEW_ROWS) {
        shortSums(from, length, inner, result);
      } else {
        sums(from, length, chunk, inner, result);
      }
      worker.arena.write(output.offset() + group * inner, result, 0, inner);
    }
    worker.meet();
  }

  private void shortSums(long from, long length, int inner, float[] result) {
    worker.arena.read(from, result, 0, inner);
    for (long at = inner; at < length; at += inner) {
      worker.arena.addTo(from + at, result, tile.scratch(0, inner), inner);
    }
  }

  private void sums(long from, long length, int chunk, int inner, float[] result) {
    float[] lane = tile.scratch(0, chunk);
    sum.start(inner, chunk);
    for (long at = 0; at < length; at += chunk) {
      int count = (int) Math.min(chunk, length - at);
      worker.arena.addTo(from + at, sum.partials(count), lane, count);
    }
    sum.moveTo(result);
  }

  /** Of whole chunks first, which vectorizes, and then of the rows of that one chunk. */
  private void maxima(long from, long length, int chunk, int inner, float[] result) {
    float[] lane = tile.scratch(0, chunk);
    Arrays.fill(result, 0, chunk, Float.NEGATIVE_INFINITY);
    for (long at = 0; at < length; at += chunk) {
      int count = (int) Math.min(chunk, length - at);
      worker.arena.read(from + at, lane, 0, count);
      Lanes.max(lane, result, count);
    }
    for (int i = chunk - 1; i >= inner; i--) {
      result[i - inner] = Math.max(result[i - inner], result[i]);
    }
  }
}
