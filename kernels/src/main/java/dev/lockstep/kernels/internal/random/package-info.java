/** Counter-based random numbers, which depend on where they are used and not on who draws them. */
@NullMarked
package dev.lockstep.kernels.internal.random;

import org.jspecify.annotations.NullMarked;
