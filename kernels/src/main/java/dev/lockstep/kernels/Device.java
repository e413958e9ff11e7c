package dev.lockstep.kernels;

/**
 * The operations of a step. Each acts on this replica's share of the batch, which may be empty, and
 * its results are visible to the next. On the CPU every thread of a replica runs the whole step
 * with a device of its own, and does its part of each operation.
 */
public interface Device {
  /** The examples on this replica. */
  int rows();

  /** The examples in the global batch. */
  int examples();

  /** This step's learning rate. */
  float learningRate();

  /** The updates made before this one. */
  long updates();

  /**
   * The factor that keeps small gradients within the range of float16. {@link #awaitExchange}
   * divides it out again.
   */
  float lossScale();

  /**
   * Starts a fused kernel over {@code rows} rows of {@code width} elements. Every tile holds whole
   * rows.
   */
  Tile tile(long rows, long width);

  /** {@code output = input × kernel}. */
  void multiply(Product product, Buffer input, Buffer kernel, Buffer output);

  /** The gradient of {@link #multiply} for its input. */
  void multiplyToInput(Product product, Buffer outputGradient, Buffer kernel, Buffer gradient);

  /** The gradient of {@link #multiply} for its kernel, summed over this replica's rows. */
  void multiplyToKernel(Product product, Buffer input, Buffer outputGradient, Buffer gradient);

  /** Convolves with a kernel in Keras's layout. */
  void convolve(Window window, Buffer input, Buffer kernel, Buffer output);

  /** The gradient of {@link #convolve} for its input. */
  void convolveToInput(Window window, Buffer outputGradient, Buffer kernel, Buffer gradient);

  /** The gradient of {@link #convolve} for its kernel, summed over this replica's rows. */
  void convolveToKernel(Window window, Buffer input, Buffer outputGradient, Buffer gradient);

  /** Takes each window's maximum. */
  void maxPool(Window window, Buffer input, Buffer output);

  /**
   * Takes each window's maximum, and notes where the first lies in {@code winners}, which is as
   * large as the output and in a form of the device's own.
   */
  void maxPool(Window window, Buffer input, Buffer output, Buffer winners);

  /** The gradient of {@link #maxPool(Window, Buffer, Buffer, Buffer)}. */
  void maxPoolToInput(Window window, Buffer outputGradient, Buffer winners, Buffer gradient);

  /** Averages the cells of each window that are not padding. */
  void averagePool(Window window, Buffer input, Buffer output);

  /** The gradient of {@link #averagePool}. */
  void averagePoolToInput(Window window, Buffer outputGradient, Buffer gradient);

  /** Sums {@code [outer, repeat, inner]} to {@code [outer, inner]}. */
  void sum(long repeat, long inner, Buffer input, Buffer output);

  /** Reduces {@code [outer, repeat, inner]} to its maxima, {@code [outer, inner]}. */
  void max(long repeat, long inner, Buffer input, Buffer output);

  /** Copies the rows of {@code part}, {@code width} long, into those of {@code whole}. */
  void insert(long column, long width, Buffer part, Buffer whole);

  /** The reverse of {@link #insert}. */
  void extract(long column, long width, Buffer whole, Buffer part);

  /** Copies the table's row, {@code width} long, for each index, or zeros if it has none. */
  void gather(long width, Buffer indices, Buffer table, Buffer output);

  /** The gradient of {@link #gather} for its table, summed over this replica's rows in order. */
  void gatherToKernel(long width, Buffer indices, Buffer outputGradient, Buffer gradient);

  /**
   * Resamples each image bilinearly, mirrored at its edges. Its five motions are an angle in full
   * turns, the horizontal and vertical scale, and the two shifts in pixels: counted from the
   * centre, a pixel reads the input at its own place scaled, then turned, less the shift.
   */
  void warp(long height, long width, Buffer images, Buffer motions, Buffer output);

  /** The gradient of {@link #warp} for its images. */
  void warpToInput(long height, long width, Buffer outputGradient, Buffer motions, Buffer gradient);

  /** Adds one to the bin of each value's ceiling, if there is such a bin. */
  void count(Histogram histogram, Buffer values);

  /** Sums a shared tensor over all replicas. The two buffers may be the same memory. */
  void allReduce(Buffer input, Buffer output);

  /**
   * Says that a weight's gradient is complete, and may be summed over the replicas while the
   * backward pass goes on. Gradients arrive in the order in which they were declared.
   */
  void exchange(Buffer gradient);

  /** Waits until every gradient has been summed over the replicas. */
  void awaitExchange();

  /**
   * Decides, alike on all replicas, whether this step counts: whether the gradients and this step's
   * tallies are all finite, and the update cannot overflow. What follows takes effect only if so; a
   * device that cannot tell without waiting returns true and suppresses it.
   */
  boolean isFinite(Buffer gradients);
}
