package dev.lockstep.kernels.internal.collective;

import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.threads.Barrier;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.List;

/**
 * An all-reduce among threads whose arenas have the same layout. Each member sums its share of the
 * range over all arenas, in rank order, and writes the result to all of them.
 */
public final class SharedMemory implements Collective {
  private static final int CHUNK = 2048;
  private static final int CACHE_LINE = 16;

  private final Arena[] arenas;
  private final Share share;
  private final Barrier members;
  private final float[] sum = new float[CHUNK];
  private final float[] addend = new float[CHUNK];

  /** The end of the member that owns arena {@code rank}; all members share the barrier. */
  public SharedMemory(List<Arena> arenas, int rank, Barrier members) {
    this.arenas = arenas.toArray(Arena[]::new);
    this.share = new Share(rank, arenas.size());
    this.members = members;
  }

  @Override
  public void allReduce(Type type, long address, long count) {
    if (arenas.length == 1) {
      return;
    }
    long base = (address - arenas[share.index()].address(0)) / Float.BYTES;
    long from = share.start(count, CACHE_LINE);
    long to = share.end(count, CACHE_LINE);
    members.await();
    if (type == Type.FLOAT) {
      for (long at = from; at < to; at += CHUNK) {
        sumFloats(base + at, (int) Math.min(CHUNK, to - at));
      }
    } else {
      for (long at = from; at < to; at++) {
        sumWide(type, base + 2 * at);
      }
    }
    members.await();
  }

  private void sumFloats(long index, int count) {
    arenas[0].read(index, sum, 0, count);
    for (int rank = 1; rank < arenas.length; rank++) {
      arenas[rank].addTo(index, sum, addend, count);
    }
    for (Arena arena : arenas) {
      arena.write(index, sum, 0, count);
    }
  }

  private void sumWide(Type type, long index) {
    long whole = 0;
    double real = 0;
    for (Arena arena : arenas) {
      whole += arena.getLong(index);
      real += arena.getDouble(index);
    }
    for (Arena arena : arenas) {
      arena.putLong(index, type == Type.LONG ? whole : Double.doubleToRawLongBits(real));
    }
  }
}
