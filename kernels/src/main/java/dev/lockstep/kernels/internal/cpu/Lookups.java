package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Histogram;
import dev.lockstep.kernels.internal.memory.Arena;

/** The operations in which a tensor's values name rows of a table, or bins of a histogram. */
final class Lookups {
  private static final int CHUNK = 2048;

  private final Worker worker;
  private final CpuTile tile;

  Lookups(Worker worker, CpuTile tile) {
    this.worker = worker;
    this.tile = tile;
  }

  void gather(int width, Buffer indices, Buffer table, Buffer output) {
    Arena arena = worker.arena;
    float[] row = tile.scratch(0, width);
    long rows = table.elements() / width;
    long count = indices.count(worker.rows());
    long end = worker.share.end(count);
    for (long at = worker.share.start(count); at < end; at++) {
      float index = arena.getFloat(indices.offset() + at);
      if (index >= 0 && (long) index < rows) {
        arena.read(table.offset() + ((long) index) * width, row, 0, width);
        arena.write(output.offset() + at * width, row, 0, width);
      } else {
        arena.clear(output.offset() + at * width, width);
      }
    }
    worker.meet();
  }

  /** Each thread owns every so-manyth row and reads all indices, so the sums have a fixed order. */
  void scatter(int width, Buffer indices, Buffer outputGradient, Buffer gradient) {
    worker.clear(gradient);
    worker.meet();
    Arena arena = worker.arena;
    float[] sum = tile.scratch(0, width);
    float[] part = tile.scratch(1, width);
    long rows = gradient.elements() / width;
    long count = indices.count(worker.rows());
    for (long at = 0; at < count; at++) {
      float index = arena.getFloat(indices.offset() + at);
      long row = (long) index;
      if (index >= 0 && row < rows && row % worker.share.parts() == worker.share.index()) {
        arena.read(gradient.offset() + row * width, sum, 0, width);
        arena.read(outputGradient.offset() + at * width, part, 0, width);
        for (int i = 0; i < width; i++) {
          sum[i] += part[i];
        }
        arena.write(gradient.offset() + row * width, sum, 0, width);
      }
    }
    worker.meet();
  }

  void count(Histogram histogram, Buffer values) {
    float[] lane = tile.scratch(0, CHUNK);
    long count = values.count(worker.rows());
    long end = worker.share.end(count);
    for (long at = worker.share.start(count); at < end; at += CHUNK) {
      int n = (int) Math.min(CHUNK, end - at);
      worker.arena.read(values.offset() + at, lane, 0, n);
      for (int i = 0; i < n; i++) {
        double bin = Math.ceil(lane[i]);
        if (bin >= 0 && bin < histogram.bins()) {
          worker.tallies[histogram.first() + (int) bin]++;
        }
      }
    }
    worker.meet();
  }
}
