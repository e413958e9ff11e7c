/** Sums over replicas. */
@NullMarked
package dev.lockstep.kernels.internal.collective;

import org.jspecify.annotations.NullMarked;
