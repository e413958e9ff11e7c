package dev.lockstep.processor.internal.graph;

/** The primitive operations. Every layer, loss, metric and optimizer is lowered to these. */
public sealed interface Op {
  /** An input or a label. Class indices are whole numbers. */
  record Input(String name) implements Op {}

  /** Memory that outlives a step. */
  record Variable(Storage storage, String name) implements Op {}

  /** Its input, which it also writes to a variable. */
  record Assign(Variable variable) implements Op {}

  /** Adds all elements of its input to the named sum over examples. */
  record Tally(String name) implements Op {}

  /**
   * Counts the elements of its input in named bins. Each goes to the bin of its ceiling, and one
   * that has no bin is left out.
   */
  record Histogram(String name, Size bins) implements Op {}

  /**
   * From indices and a table {@code [rows, units]}, the row of each index; zeros if there is none.
   */
  record Gather(Direction direction) implements Op {}

  /**
   * Resamples images {@code [height, width, channels]}, each by its own five numbers: an angle in
   * full turns, the horizontal and vertical scale, and the two shifts in pixels. Those have no
   * gradient.
   */
  record Warp(Direction direction) implements Op {}

  /** A scalar that is fixed when the trainer opens. */
  record Constant(Quantity value) implements Op {}

  /** A scalar that changes from step to step. */
  enum StepValue implements Op {
    /** The examples in the global batch. */
    EXAMPLES,
    /** The examples on this replica. */
    ROWS,
    LEARNING_RATE,
    /** The updates made before this one. */
    UPDATES,
    /** What the gradients are multiplied by until they have been exchanged. */
    LOSS_SCALE
  }

  /** 0, 1, 2 and so on. */
  record Indices() implements Op {}

  /** Noise keyed by the seed, the step, {@code stream} and the place in the global batch. */
  record Random(Distribution distribution, int stream) implements Op {}

  /** Its inputs have its own shape. */
  record Apply(Elementwise function) implements Op {}

  /** The same elements in the same order. */
  record Reshape() implements Op {}

  /** Repeats its input. */
  record Broadcast(Span span) implements Op {}

  /** Over this replica's rows only, where the span covers the batch. */
  record Reduce(Reduction reduction, Span span) implements Op {}

  /** The sum of a shared tensor over all replicas. */
  record AllReduce() implements Op {}

  /**
   * {@code (x - mean) * scale}, where the last two are broadcasts of the statistics of {@code x}.
   * It is a primitive because its joint gradient takes a pass less than that of its parts.
   */
  record Standardize() implements Op {}

  /** A matrix product on the last axis, with a kernel {@code [inputs, units]}. */
  record Product(Direction direction) implements Op {}

  /**
   * A convolution with a kernel {@code [window..., channels / groups, filters]}. Each group of
   * filters reads its own group of channels.
   */
  record Convolution(Direction direction, Window window, Size groups) implements Op {}

  /** Padding takes no part; of tied maxima the first wins. */
  record Pool(Pooling pooling, Window window) implements Op {}

  /** Where each maximum of a pool lies; it is computed together with that pool, its input. */
  record Winners() implements Op {}

  /** From the gradient of a pool, and its winners if it has any, the gradient of its input. */
  record PoolGradient(Pooling pooling, Window window) implements Op {}

  /** Joins its inputs on the last axis. */
  record Concat() implements Op {}

  /** The part of the last axis that starts at {@code from}. */
  record Slice(Size from) implements Op {}

  /** Its input, as a constant for differentiation. */
  record StopGradient() implements Op {}

  /** One input for each {@link Pass}; it is gone once the pass is known. */
  record ByPass() implements Op {}

  /** Of the input, the kernel and the output, which is computed from the other two. */
  enum Direction {
    /** From the input and the kernel. */
    FORWARD,
    /** From the output's gradient and the kernel. */
    TO_INPUT,
    /** From the input and the output's gradient. */
    TO_KERNEL
  }

  /** Where a variable lives. */
  enum Storage {
    WEIGHT,
    /** The gradient of the weight of that name. */
    GRADIENT,
    /** All trainable weights, all their gradients, or an optimizer's state, as one flat tensor. */
    FLAT
  }

  /** Ties share the gradient of a maximum equally. */
  enum Reduction {
    SUM,
    MAX
  }

  /** What a pool takes from its window. */
  enum Pooling {
    MAX,
    AVERAGE
  }

  /** Uniform on (0, 1), or standard normal. */
  enum Distribution {
    UNIFORM,
    NORMAL
  }
}
