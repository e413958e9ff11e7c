package dev.lockstep.kernels.internal.probe;

import java.util.List;

/**
 * Where a step first went wrong.
 *
 * @param subject a field; for {@link Kind#UPDATE}, a weight
 * @param operation as the outline names it
 * @param receiver the next field that a gradient reaches; empty if it reaches only weights
 * @param largest the magnitude of the largest finite value there
 * @param rows the examples concerned, by their place in the batch; none if the value is shared
 */
public record Finding(
    Kind kind,
    String subject,
    String operation,
    String receiver,
    float largest,
    List<Integer> rows) {

  /** What went wrong. */
  public enum Kind {
    /** From finite operands, the forward pass computed something that is not. */
    VALUE,
    /** The same, in the backward pass. */
    GRADIENT,
    /** All is finite, but the optimizer could overflow. */
    UPDATE,
    /** The rate times AdamW's decay is so large that it makes the weights grow. */
    DECAY,
    /** All is finite in float32, but would not be in float16. */
    FLOAT16
  }
}
