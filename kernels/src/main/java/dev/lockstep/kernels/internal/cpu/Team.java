package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.threads.Barrier;
import dev.lockstep.kernels.internal.threads.Pieces;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.List;

/** The threads of one replica. */
final class Team {
  private final List<Arena> mirrors;
  private final Share replica;
  private final Share ofBatch;
  private final Barrier barrier;
  private final Worker[] workers;
  private final Pieces[] pieces;
  private int joined;

  Team(List<Arena> mirrors, Share replica, Share ofBatch, Barrier barrier, int threads) {
    this.mirrors = mirrors;
    this.replica = replica;
    this.ofBatch = ofBatch;
    this.barrier = barrier;
    this.workers = new Worker[threads];
    this.pieces = Pieces.forTeam(threads);
  }

  Worker join(Job job, Layout layout, Collective group) {
    Worker worker =
        new Worker(job, layout, mirrors, replica, ofBatch, pieces[joined], barrier, workers, group);
    workers[joined++] = worker;
    return worker;
  }
}
