package dev.lockstep.kernels.internal.collective;

import dev.lockstep.kernels.internal.memory.Arena;
import java.util.List;

/** Sums the same place of several arenas, in rank order, and writes the result to all of them. */
final class MirroredSum {
  private static final int CHUNK = 2048;

  private final Arena[] arenas;
  private final float[] sum = new float[CHUNK];
  private final float[] addend = new float[CHUNK];

  MirroredSum(List<Arena> arenas) {
    this.arenas = arenas.toArray(Arena[]::new);
  }

  void floats(long from, long to) {
    for (long at = from; at < to; at += CHUNK) {
      int count = (int) Math.min(CHUNK, to - at);
      arenas[0].read(at, sum, 0, count);
      for (int rank = 1; rank < arenas.length; rank++) {
        arenas[rank].addTo(at, sum, addend, count);
      }
      for (Arena arena : arenas) {
        arena.write(at, sum, 0, count);
      }
    }
  }

  /** Sums one value of eight bytes. */
  void wide(Collective.Type type, long index) {
    long whole = 0;
    double real = 0;
    for (Arena arena : arenas) {
      whole += arena.getLong(index);
      real += arena.getDouble(index);
    }
    for (Arena arena : arenas) {
      arena.putLong(index, type == Collective.Type.LONG ? whole : Double.doubleToRawLongBits(real));
    }
  }
}
