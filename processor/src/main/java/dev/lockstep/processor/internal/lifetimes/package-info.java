/** Finds how long each temporary tensor is needed, so that others can share its memory. */
@NullMarked
package dev.lockstep.processor.internal.lifetimes;

import org.jspecify.annotations.NullMarked;
