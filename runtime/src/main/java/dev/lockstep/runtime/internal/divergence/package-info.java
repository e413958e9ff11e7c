/** Explains a step that met a value that is not finite. */
@NullMarked
package dev.lockstep.runtime.internal.divergence;

import org.jspecify.annotations.NullMarked;
