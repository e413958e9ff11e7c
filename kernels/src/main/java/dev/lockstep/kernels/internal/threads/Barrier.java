package dev.lockstep.kernels.internal.threads;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds threads until all have arrived. Most waits in a step last microseconds, so a waiter spins,
 * then yields its core, and sleeps only after that. It allocates nothing.
 */
public final class Barrier {
  private static final int SPINS = 200;
  private static final long YIELD_NANOS = 2_000_000;

  /** Thrown in every waiter of a barrier whose crew has stopped. */
  static final class Broken extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final int parties;
  private final AtomicInteger arrived = new AtomicInteger();
  private final AtomicInteger generation = new AtomicInteger();
  private final AtomicInteger sleepers = new AtomicInteger();
  private final Object bed = new Object();
  private volatile boolean broken;

  Barrier(int parties) {
    this.parties = parties;
  }

  /** Waits for the others; what each did before is then visible to all. */
  @SuppressWarnings("ThreadPriorityCheck") // Yielding lets the input threads use an idle core.
  public void await() {
    if (parties == 1) {
      return;
    }
    int current = generation.get();
    if (arrived.incrementAndGet() == parties) {
      arrived.set(0);
      generation.incrementAndGet();
      wake();
      return;
    }
    for (int spin = 0; spin < SPINS && isWaiting(current); spin++) {
      Thread.onSpinWait();
    }
    long start = System.nanoTime();
    while (isWaiting(current)) {
      if (System.nanoTime() - start < YIELD_NANOS) {
        Thread.yield();
      } else {
        sleep(current);
      }
    }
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
