package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.internal.collective.Collective;
import java.util.function.BooleanSupplier;

/** One line of a script. */
sealed interface Command {
  /**
   * Puts work in line on the compute queue.
   *
   * @param warmUp is called once before the capture, in which a library may not set itself up. It
   *     answers false if the library refuses, and the script has to be written anew
   * @param bytes the size of its tensors
   */
  record Work(Runnable enqueue, BooleanSupplier warmUp, long bytes) implements Command {}

  /** Starts a sum over the replicas, beside the work that follows. */
  record AllReduce(Collective.Type type, long address, long count) implements Command {}

  /** Says which span of a timeline the work that follows belongs to. */
  record Label(int label) implements Command {}

  /** Makes the work that follows wait for every sum so far. */
  record Join() implements Command {}
}
