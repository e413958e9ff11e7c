/** Writes a model's replica: its tensors, its straight-line step, and the step's fused loops. */
@NullMarked
package dev.lockstep.processor.internal.java;

import org.jspecify.annotations.NullMarked;
