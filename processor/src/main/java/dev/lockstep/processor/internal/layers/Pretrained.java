package dev.lockstep.processor.internal.layers;

import dev.lockstep.processor.internal.lowering.Attributes;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.lowering.Signal;
import dev.lockstep.processor.internal.pretrained.Importer;

/** The graph of an ONNX file, up to a node. */
record Pretrained(String file, String until) implements Layer {
  Pretrained(Attributes attributes) {
    this(attributes.text("value"), attributes.text("until"));
  }

  @Override
  public Signal lower(Signal input, Lowering lowering) {
    return Importer.lower(file, until, input, lowering);
  }

  @Override
  public boolean hasWeights() {
    return true;
  }
}
