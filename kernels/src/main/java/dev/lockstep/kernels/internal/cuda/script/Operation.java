package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import java.util.List;
import java.util.function.Consumer;

/** One call of a step: the tensors that it touches, and how to write it into a script. */
record Operation(Kind kind, List<Buffer> reads, List<Buffer> writes, Consumer<Script> body) {
  /** Whether the step's outline lists it, as it does all but the exchange and the verdict. */
  boolean isOutlined() {
    return kind != Kind.OTHER || !writes.isEmpty();
  }

  /** What an operation means for mixed precision. */
  enum Kind {
    /** A product or a convolution, which rounds its operands to 16 bits. */
    PRODUCT,
    /** It adds to a loss or a metric. */
    SCORE,
    OTHER
  }
}
