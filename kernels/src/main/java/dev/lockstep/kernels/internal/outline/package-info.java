/** Follows a training step call by call, knowing which field each call comes from. */
@NullMarked
package dev.lockstep.kernels.internal.outline;

import org.jspecify.annotations.NullMarked;
