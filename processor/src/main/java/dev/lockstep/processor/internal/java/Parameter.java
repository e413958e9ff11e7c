package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.TypeName;
import dev.lockstep.processor.internal.fusion.Kernel;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.program.NodeNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Something that a kernel is given.
 *
 * @param owner the index of the value that uses it, or the number of values plus that of the sink
 * @param argument what one call passes
 */
record Parameter(int owner, TypeName type, String words, String argument) {
  /** In the order of the values, and then of the sinks. */
  static List<Parameter> of(
      Kernel kernel, NodeNames names, Declarations shared, Function<Node, String> buffers) {
    List<Parameter> all = new ArrayList<>();
    int owner = 0;
    for (Kernel.Value value : kernel.values()) {
      Kernel.Expression expression = value.expression();
      String name = names.of(value.node());
      if (expression instanceof Kernel.Argument) {
        all.add(new Parameter(owner, TypeName.FLOAT, name, scalar(value.node().op(), shared)));
      } else if (expression instanceof Kernel.Read read) {
        all.add(new Parameter(owner, Api.BUFFER, name + " in", buffers.apply(read.tensor())));
      } else if (expression instanceof Kernel.Gather gather) {
        all.add(new Parameter(owner, Api.BUFFER, name + " in", buffers.apply(gather.tensor())));
        all.add(new Parameter(owner, TypeName.LONG, "repeat", shared.java(gather.span().repeat())));
        all.add(new Parameter(owner, TypeName.LONG, "inner", shared.java(gather.span().inner())));
      } else if (expression instanceof Kernel.Noise noise) {
        all.add(new Parameter(owner, TypeName.INT, "stream", "" + noise.random().stream()));
        all.add(
            new Parameter(owner, TypeName.LONG, "per example", shared.java(noise.perExample())));
      }
      owner++;
    }
    for (Kernel.Sink sink : kernel.sinks()) {
      Node target = sink.target();
      all.add(
          target.op() instanceof Op.Tally tally
              ? new Parameter(owner, Api.TALLY, tally.name() + " out", shared.tally(tally.name()))
              : new Parameter(owner, Api.BUFFER, names.of(target) + " out", buffers.apply(target)));
      owner++;
    }
    return all;
  }

  private static String scalar(Op op, Declarations shared) {
    if (op instanceof Op.Constant constant) {
      return shared.java(constant.value());
    }
    return switch ((Op.StepValue) op) {
      case EXAMPLES -> "device.examples()";
      case ROWS -> "device.rows()";
      case LEARNING_RATE -> "device.learningRate()";
      case UPDATES -> "device.updates()";
      case LOSS_SCALE -> "device.lossScale()";
    };
  }
}
