package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.internal.memory.Arena;
import java.util.Arrays;

/** A result to all of which each piece of a range contributes, in memory of its owner's. */
final class Partials {
  /** The most floats of which a few copies still stay near a core's cache. */
  static final long SMALL = 1 << 17;

  private static final int CHUNK = 2048;

  private final Worker worker;
  private final CpuTile tile;
  private long count;

  Partials(Worker worker, CpuTile tile) {
    this.worker = worker;
    this.tile = tile;
  }

  /** Makes room for so many floats from each piece of this thread's share. */
  void start(long floats) {
    count = floats;
    memoryOf(worker.share.index());
  }

  /** Where the piece in hand writes its part. */
  long address() {
    return memoryOf(worker.pieces.owner()).address(worker.pieces.index() * count);
  }

  /** Waits for the team, and adds up a share of what its first so many shares gave, in order. */
  void addUp(int shares, long target) {
    worker.meet();
    float[] sum = tile.scratch(0, CHUNK);
    float[] addend = tile.scratch(1, CHUNK);
    long end = worker.share.end(count, Worker.CACHE_LINE);
    for (long at = worker.share.start(count, Worker.CACHE_LINE); at < end; at += CHUNK) {
      int n = (int) Math.min(CHUNK, end - at);
      Arrays.fill(sum, 0, n, 0);
      for (int owner = 0; owner < shares; owner++) {
        for (int piece = 0; piece < worker.pieces.perShare(); piece++) {
          memoryOf(owner).addTo(piece * count + at, sum, addend, n);
        }
      }
      worker.arena.write(target + at, sum, 0, n);
    }
  }

  private Arena memoryOf(int owner) {
    return worker.team[owner].partial.reserve(worker.pieces.perShare() * count * Float.BYTES);
  }
}
