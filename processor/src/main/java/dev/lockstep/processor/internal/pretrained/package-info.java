/** Reads an ONNX file, and lowers its operators to the graph's primitives. */
@NullMarked
package dev.lockstep.processor.internal.pretrained;

import org.jspecify.annotations.NullMarked;
