/** What generated replica code calls. Programs use {@code dev.lockstep.runtime} instead. */
@NullMarked
package dev.lockstep.kernels;

import org.jspecify.annotations.NullMarked;
