/** Native host memory. */
@NullMarked
package dev.lockstep.kernels.internal.memory;

import org.jspecify.annotations.NullMarked;
