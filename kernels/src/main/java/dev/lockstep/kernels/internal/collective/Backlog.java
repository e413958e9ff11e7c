package dev.lockstep.kernels.internal.collective;

import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.threads.Barrier;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * An all-reduce of one range, which each replica of a process fills from the front. Threads that
 * have filled theirs sum what is complete everywhere, instead of waiting for the slowest.
 */
public final class Backlog {
  /** The floats that a thread claims at once. */
  private static final long CLAIM = 1 << 14;

  private final List<Arena> arenas;
  private final long start;
  private final long end;
  private final Barrier everyone;
  private final AtomicLongArray filled;
  private final AtomicLong unclaimed;

  /** For the floats from {@code start} to {@code end}, and all the threads of a barrier. */
  public Backlog(List<Arena> arenas, long start, long end, Barrier everyone) {
    this.arenas = List.copyOf(arenas);
    this.start = start;
    this.end = end;
    this.everyone = everyone;
    this.filled = new AtomicLongArray(arenas.size());
    this.unclaimed = new AtomicLong(start);
  }

  /** The end of one thread of replica {@code rank}. */
  public Member member(int rank) {
    return new Member(rank);
  }

  /** One thread's end. The threads meet somewhere else between two sums. */
  public final class Member {
    private final int rank;
    private final MirroredSum sum = new MirroredSum(arenas);

    private Member(int rank) {
      this.rank = rank;
    }

    /**
     * Says that this replica will not touch the floats before {@code index} until all is summed.
     */
    public void filledTo(long index) {
      filled.set(rank, index);
    }

    /** Helps until the whole range is summed in every arena. */
    public void finish() {
      filledTo(end);
      sumWhatIsFilled();
      everyone.await();
      sumWhatIsFilled();
      everyone.await();
      filled.set(rank, start);
      unclaimed.set(start);
    }

    private void sumWhatIsFilled() {
      while (true) {
        long from = unclaimed.get();
        long to = Math.min(from + CLAIM, end);
        if (from == end || !isFilledEverywhere(to)) {
          return;
        }
        if (unclaimed.compareAndSet(from, to)) {
          sum.floats(from, to);
        }
      }
    }
  }

  private boolean isFilledEverywhere(long index) {
    for (int rank = 0; rank < filled.length(); rank++) {
      if (filled.get(rank) < index) {
        return false;
      }
    }
    return true;
  }
}
