package dev.lockstep.kernels.internal.collective;

import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.threads.Barrier;
import java.util.List;

/**
 * An all-reduce among the threads of several processes. Each process first sums its own arenas;
 * then its first member, which must be the thread that joined the world, speaks for it.
 */
public final class AcrossProcesses implements Collective {
  private static final int CHUNK = 2048;

  private final Collective local;
  private final List<Arena> arenas;
  private final boolean speaks;
  private final Barrier members;
  private final World world;
  private final float[] words = new float[CHUNK];

  /** The first three arguments are those of {@link SharedMemory}. */
  public AcrossProcesses(List<Arena> arenas, int rank, Barrier members, World world) {
    this.local = new SharedMemory(arenas, rank, members);
    this.arenas = List.copyOf(arenas);
    this.speaks = rank == 0;
    this.members = members;
    this.world = world;
  }

  @Override
  public void allReduce(Type type, long address, long count) {
    local.allReduce(type, address, count);
    if (speaks) {
      world.allReduce(type, address, count);
      long first = (address - arenas.get(0).address(0)) / Float.BYTES;
      mirror(first, type == Type.FLOAT ? count : 2 * count);
    }
    members.await();
  }

  private void mirror(long first, long length) {
    for (long at = 0; at < length && arenas.size() > 1; at += CHUNK) {
      int count = (int) Math.min(CHUNK, length - at);
      arenas.get(0).read(first + at, words, 0, count);
      for (int rank = 1; rank < arenas.size(); rank++) {
        arenas.get(rank).write(first + at, words, 0, count);
      }
    }
  }
}
