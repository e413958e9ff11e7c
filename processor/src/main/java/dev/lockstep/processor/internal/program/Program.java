package dev.lockstep.processor.internal.program;

import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Pass;
import java.util.List;

/**
 * All that one pass computes.
 *
 * @param results the tensors that are read after the pass
 */
public record Program(Pass pass, List<Stage> stages, List<Node> results, NodeNames names) {
  /** Assignments and tallies. A stage sees what earlier ones assigned, and nothing fuses across. */
  public record Stage(Entry entry, List<Node> effects) {}

  /** What must hold before a stage starts. */
  public enum Entry {
    /** Nothing more. In the first stage, each gradient is exchanged once it is assigned. */
    ALWAYS,
    /** The gradients have been summed over the replicas. */
    EXCHANGED,
    /** The step is finite; otherwise this stage and all later ones are left out. */
    FINITE
  }
}
