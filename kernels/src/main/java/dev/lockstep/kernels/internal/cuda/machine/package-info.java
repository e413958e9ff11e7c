/** Finds a machine's NVIDIA libraries and GPUs, and compiles kernels for them. */
@NullMarked
package dev.lockstep.kernels.internal.cuda.machine;

import org.jspecify.annotations.NullMarked;
