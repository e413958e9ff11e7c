package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One thread's part of a fused kernel's sums, which are added up in the order of their pieces. */
final class KernelSums {
  private static final class Entry {
    final ColumnSum running = new ColumnSum();

    /** A row for each piece of this thread's share, whoever computed it. */
    double[] byPiece = {};

    int width;

    /** Where the result goes: an offset in the arena, or a tally's index. */
    long target;

    boolean isTally;
  }

  private final Worker worker;
  private final List<Entry> entries = new ArrayList<>();
  private int used;
  private boolean hasColumns;

  KernelSums(Worker worker) {
    this.worker = worker;
  }

  ColumnSum columns(Buffer result, int capacity) {
    hasColumns = true;
    return add((int) result.elements(), capacity, result.offset(), false);
  }

  ColumnSum tally(Tally tally, int capacity) {
    return add(1, capacity, tally.index(), true);
  }

  private ColumnSum add(int width, int capacity, long target, boolean isTally) {
    if (used == entries.size()) {
      entries.add(new Entry());
    }
    Entry entry = entries.get(used++);
    int length = width * worker.pieces.perShare();
    if (entry.byPiece.length < length) {
      entry.byPiece = new double[length];
    }
    Arrays.fill(entry.byPiece, 0, length, 0);
    entry.width = width;
    entry.target = target;
    entry.isTally = isTally;
    return entry.running.start(width, capacity);
  }

  /** Gives the sums of the piece in hand to its owner. */
  void endPiece() {
    KernelSums owner = worker.team[worker.pieces.owner()].sums;
    for (int i = 0; i < used; i++) {
      Entry entry = entries.get(i);
      entry.running.moveTo(owner.entries.get(i).byPiece, worker.pieces.index() * entry.width);
    }
  }

  /** Waits for the team, and stores the results. */
  void endKernel(Lanes scratch) {
    worker.meet();
    for (int i = 0; i < used; i++) {
      Entry entry = entries.get(i);
      if (entry.isTally) {
        worker.tallies[(int) entry.target] += ofShare(entry, 0);
      } else {
        combine(i, scratch);
      }
    }
    if (hasColumns) {
      worker.meet();
    }
    used = 0;
    hasColumns = false;
  }

  /** Adds up the team's parts of a sum, for this thread's share of the columns. */
  private void combine(int index, Lanes scratch) {
    Entry own = entries.get(index);
    int from = (int) worker.share.start(own.width, Worker.CACHE_LINE);
    int to = (int) worker.share.end(own.width, Worker.CACHE_LINE);
    float[] result = scratch.get(0, to - from);
    for (int column = from; column < to; column++) {
      double total = 0;
      for (Worker mate : worker.team) {
        total += ofShare(mate.sums.entries.get(index), column);
      }
      result[column - from] = (float) total;
    }
    worker.arena.write(own.target + from, result, 0, to - from);
  }

  private double ofShare(Entry entry, int column) {
    double total = 0;
    for (int piece = 0; piece < worker.pieces.perShare(); piece++) {
      total += entry.byPiece[piece * entry.width + column];
    }
    return total;
  }
}
