package dev.lockstep.kernels;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Packs intermediate tensors, so that those never needed at the same time share memory. */
final class Scratch {
  private record Lifetime(Buffer buffer, int first, int last) {
    boolean overlaps(Lifetime other) {
      return first <= other.last && other.first <= last;
    }
  }

  private final List<Lifetime> lifetimes = new ArrayList<>();
  private final Map<Buffer, Buffer> aliases = new LinkedHashMap<>();

  Buffer add(Buffer buffer, int first, int last) {
    lifetimes.add(new Lifetime(buffer, first, last));
    return buffer;
  }

  void alias(Buffer alias, Buffer original) {
    aliases.put(alias, original);
  }

  /**
   * Gives each tensor, largest first, the lowest free place from {@code start}; returns the end.
   */
  long place(long start, int rows) {
    lifetimes.sort(Comparator.comparingLong(lifetime -> -lifetime.buffer().count(rows)));
    List<Lifetime> byOffset = new ArrayList<>();
    long end = start;
    for (Lifetime next : lifetimes) {
      long length = Layout.aligned(next.buffer().count(rows));
      long offset = start;
      for (Lifetime placed : byOffset) {
        Buffer taken = placed.buffer();
        if (placed.overlaps(next) && taken.offset() < offset + length) {
          offset = Math.max(offset, taken.offset() + Layout.aligned(taken.count(rows)));
        }
      }
      next.buffer().place(offset);
      byOffset.add(next);
      byOffset.sort(Comparator.comparingLong(lifetime -> lifetime.buffer().offset()));
      end = Math.max(end, Math.addExact(offset, length));
    }
    aliases.forEach((alias, original) -> alias.place(original.offset()));
    return end;
  }
}
