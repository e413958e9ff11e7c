package dev.lockstep.kernels.internal.collective;

import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.threads.Barrier;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.List;

/** An all-reduce among threads whose arenas have the same layout. Each member sums a share. */
public final class SharedMemory implements Collective {
  private static final int CACHE_LINE = 16;

  private final Arena own;
  private final Share share;
  private final Barrier members;
  private final MirroredSum sum;

  /** The end of the member that owns arena {@code rank}; all members share the barrier. */
  public SharedMemory(List<Arena> arenas, int rank, Barrier members) {
    this.own = arenas.get(rank);
    this.share = new Share(rank, arenas.size());
    this.members = members;
    this.sum = new MirroredSum(arenas);
  }

  @Override
  public void allReduce(Type type, long address, long count) {
    if (share.parts() == 1) {
      return;
    }
    long base = (address - own.address(0)) / Float.BYTES;
    long from = share.start(count, CACHE_LINE);
    long to = share.end(count, CACHE_LINE);
    members.await();
    if (type == Type.FLOAT) {
      sum.floats(base + from, base + to);
    } else {
      for (long at = from; at < to; at++) {
        sum.wide(type, base + 2 * at);
      }
    }
    members.await();
  }
}
