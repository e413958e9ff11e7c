/** The training loop and its callbacks. */
@NullMarked
package dev.lockstep.runtime.internal.training;

import org.jspecify.annotations.NullMarked;
