/** Writes predictions. */
@NullMarked
package dev.lockstep.runtime.internal.data.predict;

import org.jspecify.annotations.NullMarked;
