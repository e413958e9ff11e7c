package dev.lockstep.kernels;

/**
 * One replica's work on one batch, as the processor generates it. A step holds no state, only
 * places in an arena, so one instance serves every thread of every replica.
 */
public interface Step {
  /** Computes the loss, the metrics and the gradients, and updates the weights. */
  void train(Device device);

  /** Computes the loss and the metrics in inference mode. */
  void evaluate(Device device);

  /** Computes the outputs in inference mode. It reads no label. */
  void predict(Device device);

  /** A generated replica's constructor. */
  @FunctionalInterface
  interface Factory {
    /**
     * Declares a model's tensors in {@code layout}.
     *
     * @throws SizeException if the model cannot be built with these values
     */
    Step create(Layout layout, Values values);
  }
}
