/** The variables through which native libraries are set up. */
@NullMarked
package dev.lockstep.kernels.internal.environment;

import org.jspecify.annotations.NullMarked;
