package dev.lockstep.tests.compiler;

import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.Step;
import dev.lockstep.kernels.Values;
import dev.lockstep.kernels.internal.replicas.Request;
import dev.lockstep.tests.harness.Compilation;

/** Reaches a generated replica without its trainer. */
final class Steps {
  private Steps() {}

  /** Lays out a model that has no hyperparameters. */
  static Layout.Plan plan(Compilation compiled, String model, int rows) {
    Step.Factory factory =
        (layout, values) -> {
          try {
            var constructor =
                compiled.load(model + "Replica").getDeclaredConstructor(Layout.class, Values.class);
            constructor.setAccessible(true);
            return (Step) constructor.newInstance(layout, values);
          } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
          }
        };
    return Layout.plan(factory, name -> Double.NaN, rows);
  }

  static Request cpu(int replicas, int threadsEach) {
    return new Request(
        Request.Kind.CPU, replicas, replicas * threadsEach, Request.Arithmetic.FLOAT32);
  }
}
