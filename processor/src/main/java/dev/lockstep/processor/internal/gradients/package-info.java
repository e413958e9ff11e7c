/** Reverse-mode differentiation. */
@NullMarked
package dev.lockstep.processor.internal.gradients;

import org.jspecify.annotations.NullMarked;
