/** Translates a model's prediction to ONNX operators, whose sizes and weights a run fills in. */
@NullMarked
package dev.lockstep.processor.internal.export;

import org.jspecify.annotations.NullMarked;
