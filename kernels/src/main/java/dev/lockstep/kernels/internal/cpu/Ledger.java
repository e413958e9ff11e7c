package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.replicas.Headroom;
import dev.lockstep.kernels.internal.threads.Pieces;
import java.util.Arrays;

/**
 * Sums the tallies over threads and replicas, and decides whether a step counts. Behind its tensors
 * each arena has a double for every tally, and a count of the threads that met a bad gradient.
 */
final class Ledger {
  private static final int CHUNK = 2048;

  private final long start;
  private final long faults;
  private final double[] totals;
  private volatile boolean finite;

  Ledger(Layout layout) {
    totals = new double[layout.tallies()];
    start = layout.bytes() / Float.BYTES;
    faults = slot(totals.length);
  }

  long arenaBytes() {
    return (faults + 2) * Float.BYTES;
  }

  private long slot(int tally) {
    return start + 2L * tally;
  }

  /** Leaves this step's tallies, summed over everyone, in each arena. */
  void sumTallies(Worker worker) {
    worker.meet();
    if (worker.share.index() == 0) {
      for (int tally = 0; tally < totals.length; tally++) {
        double sum = 0;
        for (Worker mate : worker.team) {
          sum += mate.tallies[tally];
        }
        worker.arena.putDouble(slot(tally), sum);
      }
      worker.group.allReduce(Collective.Type.DOUBLE, worker.arena.address(start), totals.length);
    }
  }

  /** Called by every thread. The gradients are the same everywhere, so each looks at a part. */
  boolean judge(Worker worker, Buffer gradients, CpuTile tile) {
    long first = gradients.offset() + worker.replica.start(gradients.elements());
    Pieces pieces = worker.pieces.cut(worker.replica.length(gradients.elements()), 1, 16 * CHUNK);
    float gain = Headroom.gain(worker.job.learningRate);
    worker.faulty = false;
    while (pieces.next()) {
      worker.faulty |=
          !allFinite(worker.arena, first + pieces.start(), pieces.length(), gain, tile);
    }
    sumTallies(worker);
    Arena arena = worker.arena;
    if (worker.share.index() == 0) {
      long count = 0;
      for (Worker mate : worker.team) {
        count += mate.faulty ? 1 : 0;
      }
      arena.putLong(faults, count);
      worker.group.allReduce(Collective.Type.LONG, arena.address(faults), 1);
    }
    worker.meet();
    boolean verdict = arena.getLong(faults) == 0;
    for (int tally = 0; tally < totals.length; tally++) {
      verdict &= Double.isFinite(arena.getDouble(slot(tally)));
    }
    finite = verdict;
    return verdict;
  }

  /** Zero times a number is NaN just when that number is not finite; the test has no branch. */
  private static boolean allFinite(Arena arena, long from, long count, float gain, CpuTile tile) {
    float[] values = tile.scratch(0, CHUNK);
    float[] zeros = tile.scratch(1, CHUNK);
    Arrays.fill(zeros, 0, CHUNK, 0);
    for (long at = 0; at < count; at += CHUNK) {
      int n = (int) Math.min(CHUNK, count - at);
      arena.read(from + at, values, 0, n);
      Lanes.multiply(values, gain, zeros, n);
    }
    for (int i = 0; i < CHUNK; i++) {
      if (Float.isNaN(zeros[i])) {
        return false;
      }
    }
    return true;
  }

  /** The verdict on the last training step. */
  boolean isFinite() {
    return finite;
  }

  /** Adds the last step's tallies to the running totals. */
  void post(Arena arena) {
    for (int tally = 0; tally < totals.length; tally++) {
      totals[tally] += arena.getDouble(slot(tally));
    }
  }

  void readTotals(double[] into) {
    System.arraycopy(totals, 0, into, 0, totals.length);
  }

  void writeTotals(double[] values) {
    System.arraycopy(values, 0, totals, 0, totals.length);
  }
}
