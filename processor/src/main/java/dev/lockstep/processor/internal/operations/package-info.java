/** Lowers the methods of {@code Tensor} and {@code Ops}: arithmetic, losses and metrics. */
@NullMarked
package dev.lockstep.processor.internal.operations;

import org.jspecify.annotations.NullMarked;
