/** Repeats a step that diverged, and traces what is not finite back to its origin. */
@NullMarked
package dev.lockstep.kernels.internal.probe;

import org.jspecify.annotations.NullMarked;
