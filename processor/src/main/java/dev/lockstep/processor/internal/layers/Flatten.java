package dev.lockstep.processor.internal.layers;

import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.lowering.Signal;
import java.util.List;

/** Any shape to one axis. */
final class Flatten implements Layer {
  @Override
  public Signal lower(Signal input, Lowering lowering) {
    return input.reshaped(lowering.graph(), List.of(Size.product(input.axes())));
  }
}
