package dev.lockstep.kernels.internal.cuda;

import dev.lockstep.kernels.internal.cuda.script.Pass;

/** The batch that the replicas are working on. The caller fills it, and they only read it. */
final class Job {
  Pass pass = Pass.TRAIN;
  float[][] batch = {};
  float[][] outputs = {};
  int examples;

  /** The row of the global batch with which the arrays start. */
  int firstRow;

  /** Which of the pass's graphs fit this many examples. */
  int shape;

  long number;
  long key;
  long position;
  float learningRate;
}
