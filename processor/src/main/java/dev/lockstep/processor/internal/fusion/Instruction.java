package dev.lockstep.processor.internal.fusion;

import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import java.util.List;

/** One line of a replica's step. The nodes that it reads and writes are tensors in memory. */
public sealed interface Instruction
    permits Kernel, Instruction.Call, Instruction.Exchange, Instruction.Marker {
  default List<Node> reads() {
    return List.of();
  }

  default List<Node> writes() {
    return List.of();
  }

  /** An operation of the device. It writes its node, and after it a max pool's winners. */
  record Call(Node node, List<Node> reads, List<Node> writes) implements Instruction {}

  /** Hands a complete gradient to the all-reduce. */
  record Exchange(Op.Variable gradient) implements Instruction {}

  /** The points at which a training step waits for the other replicas. */
  enum Marker implements Instruction {
    AWAIT_EXCHANGE,
    /** The rest of the step takes effect only if all of it so far was finite. */
    CHECK_FINITE
  }
}
