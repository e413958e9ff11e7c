/** How any part of a device says that it cannot go on. */
@NullMarked
package dev.lockstep.kernels.internal.failure;

import org.jspecify.annotations.NullMarked;
