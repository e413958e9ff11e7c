package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.memory.Arena;

/** Copies a narrow matrix into some columns of a wide one, or out of them. */
final class Columns {
  private static final int CHUNK = 2048;

  private final Worker worker;
  private final CpuTile tile;

  Columns(Worker worker, CpuTile tile) {
    this.worker = worker;
    this.tile = tile;
  }

  void copy(boolean intoWhole, int column, int width, Buffer part, Buffer whole) {
    Arena arena = worker.arena;
    int stride = Math.toIntExact(whole.elements() / (part.elements() / width));
    int rowsPerChunk = Math.max(1, CHUNK / stride);
    float[] narrow = tile.scratch(0, rowsPerChunk * width);
    float[] wide = tile.scratch(1, rowsPerChunk * stride);
    long allRows = part.count(worker.rows()) / width;
    long end = worker.share.end(allRows);
    for (long row = worker.share.start(allRows); row < end; row += rowsPerChunk) {
      int rows = (int) Math.min(rowsPerChunk, end - row);
      arena.read(whole.offset() + row * stride, wide, 0, rows * stride);
      if (intoWhole) {
        arena.read(part.offset() + row * width, narrow, 0, rows * width);
        for (int r = 0; r < rows; r++) {
          System.arraycopy(narrow, r * width, wide, r * stride + column, width);
        }
        arena.write(whole.offset() + row * stride, wide, 0, rows * stride);
      } else {
        for (int r = 0; r < rows; r++) {
          System.arraycopy(wide, r * stride + column, narrow, r * width, width);
        }
        arena.write(part.offset() + row * width, narrow, 0, rows * width);
      }
    }
    worker.meet();
  }
}
