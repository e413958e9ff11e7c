package dev.lockstep.kernels.internal.threads;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds threads until all have arrived. A waiter spins before it sleeps, since a core that has
 * slept is slow to get going again. It never yields: on a busy machine that gives a whole time
 * slice away.
 */
public final class Barrier {
  /** Thrown in every waiter of a barrier whose crew has stopped. */
  static final class Broken extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** About what it costs to fall asleep and be woken. */
  private static final long LEAST_SPIN_NANOS = 100_000;

  private static final long MOST_SPIN_NANOS = 5_000_000;

  private final int parties;
  private final boolean spins;
  private final AtomicInteger arrived = new AtomicInteger();
  private final AtomicInteger generation = new AtomicInteger();
  private final AtomicInteger sleepers = new AtomicInteger();
  private final Object bed = new Object();
  private volatile long lastOpened = System.nanoTime();
  private volatile boolean broken;

  Barrier(int parties, boolean spins) {
    this.parties = parties;
    this.spins = spins;
  }

  /** Waits for the others; what each did before is then visible to all. */
  public void await() {
    if (parties == 1) {
      return;
    }
    int current = generation.get();
    long start = System.nanoTime();
    if (arrived.incrementAndGet() == parties) {
      arrived.set(0);
      lastOpened = start;
      generation.incrementAndGet();
      wake();
      return;
    }
    long patience = patience(start - lastOpened);
    while (isWaiting(current)) {
      if (System.nanoTime() - start < patience) {
        Thread.onSpinWait();
      } else {
        sleep(current);
      }
    }
  }

  /** All had the same work, so a thread that is later by half of it has probably lost its core. */
  private long patience(long workedNanos) {
    return spins ? Math.min(Math.max(LEAST_SPIN_NANOS, workedNanos / 2), MOST_SPIN_NANOS) : 0;
  }

  void breakOpen() {
    broken = true;
    wake();
  }

  private boolean isWaiting(int current) {
    if (broken) {
      throw new Broken();
    }
    return generation.get() == current;
  }

  /** A step cannot be left half done, so an interrupt is kept for the caller. */
  private void sleep(int current) {
    boolean interrupted = false;
    sleepers.incrementAndGet();
    try {
      synchronized (bed) {
        while (isWaiting(current)) {
          try {
            bed.wait();
          } catch (InterruptedException e) {
            interrupted = true;
          }
        }
      }
    } finally {
      sleepers.decrementAndGet();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void wake() {
    if (sleepers.get() > 0) {
      synchronized (bed) {
        bed.notifyAll();
      }
    }
  }
}
