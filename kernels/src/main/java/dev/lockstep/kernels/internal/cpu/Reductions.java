package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import java.util.Arrays;

/** The reductions that no fused kernel takes: over middle axes, or over very long rows. */
final class Reductions {
  private static final int CHUNK = 2048;

  private final Worker worker;
  private final CpuTile tile;
  private double[] totals = {};

  Reductions(Worker worker, CpuTile tile) {
    this.worker = worker;
    this.tile = tile;
  }

  void reduce(boolean maximum, long repeat, int inner, Buffer input, Buffer output) {
    if (totals.length < inner) {
      totals = new double[inner];
    }
    int rowsPerChunk = Math.max(1, CHUNK / inner);
    float[] lane = tile.scratch(0, rowsPerChunk * inner);
    long groups = output.count(worker.rows()) / inner;
    for (long group = worker.share.start(groups); group < worker.share.end(groups); group++) {
      Arrays.fill(totals, 0, inner, maximum ? Double.NEGATIVE_INFINITY : 0);
      for (long row = 0; row < repeat; row += rowsPerChunk) {
        int count = (int) Math.min(rowsPerChunk, repeat - row) * inner;
        worker.arena.read(input.offset() + (group * repeat + row) * inner, lane, 0, count);
        accumulate(maximum, lane, count, inner);
      }
      for (int column = 0; column < inner; column++) {
        lane[column] = (float) totals[column];
      }
      worker.arena.write(output.offset() + group * inner, lane, 0, inner);
    }
    worker.meet();
  }

  private void accumulate(boolean maximum, float[] lane, int count, int inner) {
    for (int row = 0; row < count; row += inner) {
      for (int column = 0; column < inner; column++) {
        float value = lane[row + column];
        totals[column] = maximum ? Math.max(totals[column], value) : totals[column] + value;
      }
    }
  }
}
