package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.memory.Workspace;
import dev.lockstep.kernels.internal.threads.Barrier;
import dev.lockstep.kernels.internal.threads.Pieces;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.Arrays;
import java.util.List;

/** One thread's place: in its team, in the group across replicas, and in the batch. */
final class Worker {
  /** Shares of flat tensors end on cache lines, which two threads should not both write. */
  static final int CACHE_LINE = 16;

  final Job job;
  final Arena arena;

  /** The arenas of all replicas in this process. Only the first holds the optimizer's slots. */
  final Arena[] mirrors;

  final Layout layout;

  /** The replica's place in this process. */
  final Share replica;

  /** Its place among the replicas of all processes. */
  final Share ofBatch;

  final Share share;
  final Pieces pieces;
  final Collective group;

  /** The whole team, this worker included, whose partial results are added in this order. */
  final Worker[] team;

  final double[] tallies;
  final KernelSums sums = new KernelSums(this);
  final Workspace partial = new Workspace();
  final Subnormals subnormals = new Subnormals();

  /** Whether this thread found a gradient that is not finite. */
  boolean faulty;

  private final Buffer[] ports;
  private final Buffer[] outputs;
  private final Barrier barrier;

  Worker(
      Job job,
      Layout layout,
      List<Arena> mirrors,
      Share replica,
      Share ofBatch,
      Pieces pieces,
      Barrier barrier,
      Worker[] team,
      Collective group) {
    this.job = job;
    this.layout = layout;
    this.mirrors = mirrors.toArray(Arena[]::new);
    this.arena = mirrors.get(replica.index());
    this.replica = replica;
    this.ofBatch = ofBatch;
    this.share = pieces.share();
    this.pieces = pieces;
    this.barrier = barrier;
    this.team = team;
    this.group = group;
    this.ports = layout.ports().toArray(Buffer[]::new);
    this.outputs = layout.outputs().toArray(Buffer[]::new);
    this.tallies = new double[layout.tallies()];
  }

  /** The examples on this replica. */
  int rows() {
    return (int) ofBatch.length(job.examples);
  }

  /** The place in the global batch of this replica's first example. */
  long firstRow() {
    return ofBatch.start(job.examples);
  }

  /** Zeroes this thread's share of a shared tensor. */
  void clear(Buffer buffer) {
    long count = buffer.elements();
    arena.clear(buffer.offset() + share.start(count), share.length(count));
  }

  /** Waits for the rest of the team. */
  void meet() {
    barrier.await();
  }

  /** Starts a pass: copies this thread's part of the batch into the arena. */
  void receive(boolean withLabels) {
    Arrays.fill(tallies, 0);
    for (int i = 0; i < ports.length; i++) {
      Buffer port = ports[i];
      if (withLabels || !layout.isLabel(port)) {
        arena.write(inArena(port), job.batch[i], inBatch(port), ownElements(port));
      }
    }
    meet();
  }

  /** Copies this thread's part of the outputs out of the arena. */
  void deliver() {
    for (int i = 0; i < outputs.length; i++) {
      Buffer output = outputs[i];
      arena.read(inArena(output), job.outputs[i], inBatch(output), ownElements(output));
    }
  }

  private long inArena(Buffer buffer) {
    return buffer.offset() + share.start(rows()) * buffer.elements();
  }

  private int inBatch(Buffer buffer) {
    return Math.toIntExact((firstRow() - job.firstRow + share.start(rows())) * buffer.elements());
  }

  private int ownElements(Buffer buffer) {
    return Math.toIntExact(share.length(rows()) * buffer.elements());
  }
}
