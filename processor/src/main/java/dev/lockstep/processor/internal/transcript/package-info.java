/**
 * A model in the user's own terms. Stored runs are compared by it, so it never depends on how a
 * layer is lowered.
 */
@NullMarked
package dev.lockstep.processor.internal.transcript;

import org.jspecify.annotations.NullMarked;
