package dev.lockstep.kernels.internal.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Threads that all run the same job, each with its own index; the caller is number 0. The first
 * failure breaks every barrier, so that no thread waits for one that has died.
 */
public final class Crew implements AutoCloseable {
  private final List<Barrier> barriers = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
  private final boolean spins;
  private final Barrier everyone;
  private IntConsumer job = index -> {};

  public Crew(int size, IntFunction<String> names) {
    // With more threads than cores, spinning only delays the thread that is waited for.
    spins = size <= Runtime.getRuntime().availableProcessors();
    everyone = barrier(size);
    try {
      for (int index = 1; index < size; index++) {
        int own = index;
        Thread thread = new Thread(() -> serve(own), names.apply(index));
        thread.setDaemon(true);
        thread.start();
        threads.add(thread);
      }
    } catch (OutOfMemoryError noMoreThreads) {
      close();
      throw noMoreThreads;
    }
  }

  /** A barrier for some of the crew. */
  public Barrier barrier(int parties) {
    Barrier barrier = new Barrier(parties, spins);
    barriers.add(barrier);
    return barrier;
  }

  /** Runs {@code work} on every thread. After a failure, this and every later call throw it. */
  public void run(IntConsumer work) {
    if (firstFailure.get() == null) {
      job = work;
      if (!takePart(0)) {
        close();
      }
    }
    Throwable failure = firstFailure.get();
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
  }

  private void serve(int index) {
    while (takePart(index)) {
      // Until the crew fails or closes.
    }
  }

  private boolean takePart(int index) {
    try {
      everyone.await();
      job.accept(index);
      everyone.await();
      return true;
    } catch (Barrier.Broken stopped) {
      return false;
    } catch (RuntimeException | Error failure) {
      stop(failure);
      return false;
    }
  }

  private void stop(Throwable cause) {
    firstFailure.compareAndSet(null, cause);
    barriers.forEach(Barrier::breakOpen);
  }

  /** Returns once every thread has ended, after which their memory may be freed. */
  @Override
  public void close() {
    stop(new IllegalStateException("the replicas are closed"));
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
