package dev.lockstep.kernels.internal.cuda;

/** Numbers the batch sizes for which one pass has graphs, and gives up the least recently used. */
final class Shapes {
  static final int KEPT = 16;

  private final int[] examples = new int[KEPT];
  private final long[] lastUse = new long[KEPT];
  private long clock;

  /** Sets the job's shape, and returns whether its graphs have yet to be built. */
  boolean assign(Job job) {
    int chosen = 0;
    for (int shape = 0; shape < KEPT && examples[chosen] != job.examples; shape++) {
      if (examples[shape] == job.examples || lastUse[shape] < lastUse[chosen]) {
        chosen = shape;
      }
    }
    boolean isNew = examples[chosen] != job.examples;
    examples[chosen] = job.examples;
    lastUse[chosen] = ++clock;
    job.shape = chosen;
    return isNew;
  }
}
