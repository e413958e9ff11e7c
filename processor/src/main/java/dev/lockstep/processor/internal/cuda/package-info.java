/** Prints fused kernels as CUDA C++. */
@NullMarked
package dev.lockstep.processor.internal.cuda;

import org.jspecify.annotations.NullMarked;
