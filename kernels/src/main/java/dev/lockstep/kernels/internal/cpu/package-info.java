/**
 * The CPU as a device. Each replica has an arena and a team of threads, all of which run the whole
 * step and meet after each operation.
 */
@NullMarked
package dev.lockstep.kernels.internal.cpu;

import org.jspecify.annotations.NullMarked;
