package dev.lockstep.kernels.internal.replicas;

import java.util.Arrays;

/**
 * One training step on one replica, as spans that follow each other without a gap. A span's label
 * is the index of a call in the step's outline, or one of the constants here.
 */
public final class Timeline {
  /** The batch is copied to the device. */
  public static final int COPY = -1;

  /** The replica sums with the others, or waits for them. */
  public static final int EXCHANGE = -2;

  /** The tallies are summed, and the gradients are checked. */
  public static final int VERDICT = -3;

  /** Several calls, which were not timed apart. */
  public static final int CALLS = -4;

  private int[] labels = new int[64];
  private long[] edges = new long[labels.length + 1];
  private int size;
  private boolean requested;
  private boolean detailed;

  /** Asks for the next step; with {@code everyCall}, even where that slows it. */
  public void request(boolean everyCall) {
    size = 0;
    requested = true;
    detailed = everyCall;
  }

  public boolean isRequested() {
    return requested;
  }

  public boolean isDetailed() {
    return detailed;
  }

  /** Ends one span and starts the next, on the scale of {@link System#nanoTime}. */
  public void begin(int label, long nanos) {
    if (size == labels.length) {
      labels = Arrays.copyOf(labels, 2 * size);
      edges = Arrays.copyOf(edges, 2 * size + 1);
    }
    labels[size] = label;
    edges[size++] = nanos;
  }

  public void end(long nanos) {
    edges[size] = nanos;
    requested = false;
  }

  public int size() {
    return size;
  }

  public int label(int span) {
    return labels[span];
  }

  public long start(int span) {
    return edges[span];
  }

  public long nanos(int span) {
    return edges[span + 1] - edges[span];
  }
}
