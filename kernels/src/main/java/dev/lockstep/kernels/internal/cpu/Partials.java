package dev.lockstep.kernels.internal.cpu;

import java.util.Arrays;

/** A result to all of which each thread of a team contributes, in memory of its own. */
final class Partials {
  private static final int CHUNK = 2048;

  private Partials() {}

  /** Where this thread writes its {@code count} floats. */
  static long own(Worker worker, long count) {
    return worker.partial.reserve(count * Float.BYTES).address(0);
  }

  /** Waits for the team, and adds up a share of what its first so many threads wrote, in order. */
  static void addUp(Worker worker, int threads, long target, long count, CpuTile tile) {
    worker.meet();
    float[] sum = tile.scratch(0, CHUNK);
    float[] addend = tile.scratch(1, CHUNK);
    long end = worker.share.end(count, Worker.CACHE_LINE);
    for (long at = worker.share.start(count, Worker.CACHE_LINE); at < end; at += CHUNK) {
      int n = (int) Math.min(CHUNK, end - at);
      Arrays.fill(sum, 0, n, 0);
      for (int mate = 0; mate < threads; mate++) {
        worker.team[mate].partial.reserve(count * Float.BYTES).read(at, addend, 0, n);
        Lanes.add(addend, sum, n);
      }
      worker.arena.write(target + at, sum, 0, n);
    }
  }
}
