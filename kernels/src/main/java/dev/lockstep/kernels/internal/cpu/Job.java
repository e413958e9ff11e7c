package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.internal.threads.Barrier;

/** What the caller hands to all threads before a pass. They only read it. */
final class Job {
  /** Where the threads of all replicas in this process meet. */
  final Barrier everyone;

  float[][] batch = {};
  float[][] outputs = {};
  int examples;

  /** The row of the global batch with which the arrays start. */
  int firstRow;

  /** Keys this step's random numbers. */
  long key;

  /** What the batch's first row is counted as, when keying them. */
  long position;

  float learningRate;
  long updates;

  Job(Barrier everyone) {
    this.everyone = everyone;
  }
}
