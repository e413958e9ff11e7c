package dev.lockstep.processor.internal.elaboration;

import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Mistake;
import dev.lockstep.processor.internal.diagnostics.Problem;
import dev.lockstep.processor.internal.diagnostics.Tag;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.lowering.Signal;
import dev.lockstep.processor.internal.operations.Arguments;
import dev.lockstep.processor.internal.operations.Losses;
import dev.lockstep.processor.internal.operations.Metrics;
import dev.lockstep.processor.internal.operations.Operations;
import dev.lockstep.processor.internal.transcript.Argument;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Lowers one call of a tensor operation, a loss or a metric, and traces what it depends on. */
record OperationRunner(Elaboration run, String path, Expr.Operation operation) {
  Value run(List<Value> given) {
    List<Value> values =
        given.stream()
            .flatMap(
                value ->
                    value instanceof Value.Array array
                        ? array.elements().stream()
                        : Stream.of(value))
            .toList();
    run.budget.operation();
    if (values.stream().anyMatch(Value.Unknown.class::isInstance)) {
      return run.unknown(values);
    }
    String subject = operation.name().equals(path) ? path : operation.name() + " in " + path;
    Lowering lowering = new Lowering(run.parts, path, subject, Quantity.TRUE);
    return run.attempt(operation.place(), subject, values, () -> lower(lowering, values));
  }

  private Value lower(Lowering lowering, List<Value> values) {
    String name = operation.name();
    Arguments arguments = new Arguments(values.stream().map(this::unwrap).toList());
    int step =
        run.transcript.add(path, name, values.stream().map(OperationRunner::argument).toList());
    try {
      return Metrics.NAMES.contains(name)
          ? new Value.Metric(new Metrics(lowering, arguments).lower(name))
          : new Value.Tensor(
              new Operations(lowering, arguments).lower(name),
              Operations.readsValues(name) ? Value.lineageOf(values) : Set.of(),
              step);
    } catch (Mistake mistake) {
      Problem problem = mistake.problem(operation.place());
      boolean ofLoss = Losses.NAMES.contains(name);
      if (!ofLoss && !(Metrics.NAMES.contains(name) && problem.tag() == Tag.SHAPE)) {
        throw mistake;
      }
      run.reportMisfit(
          arguments.all(Signal.class).stream().map(signal -> signal.node().source()).toList(),
          ofLoss,
          problem);
      return run.unknown(values);
    }
  }

  private static Argument argument(Value value) {
    return value instanceof Value.Tensor tensor
        ? new Argument.Result(tensor.step())
        : new Argument.Numbers(((Value.Scalar) value).quantity());
  }

  private Object unwrap(Value value) {
    if (value instanceof Value.Tensor tensor) {
      return tensor.signal();
    } else if (value instanceof Value.Scalar scalar) {
      return scalar.quantity();
    }
    throw new Mistake(Message.NULL_VALUE, path);
  }
}
