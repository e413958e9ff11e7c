/** Threads that work in lockstep, and stop together. */
@NullMarked
package dev.lockstep.kernels.internal.threads;

import org.jspecify.annotations.NullMarked;
