package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.threads.Barrier;
import dev.lockstep.kernels.internal.threads.Share;

/** The threads of one replica. */
final class Team {
  private final Arena arena;
  private final Share replica;
  private final Barrier barrier;
  private final Worker[] workers;
  private int joined;

  Team(Arena arena, Share replica, Barrier barrier, int threads) {
    this.arena = arena;
    this.replica = replica;
    this.barrier = barrier;
    this.workers = new Worker[threads];
  }

  Worker join(Job job, Layout layout, Collective group) {
    Share share = new Share(joined, workers.length);
    Worker worker = new Worker(job, layout, arena, replica, share, barrier, workers, group);
    workers[joined++] = worker;
    return worker;
  }
}
