/** Writes a trained model as an ONNX file. */
@NullMarked
package dev.lockstep.runtime.internal.export;

import org.jspecify.annotations.NullMarked;
