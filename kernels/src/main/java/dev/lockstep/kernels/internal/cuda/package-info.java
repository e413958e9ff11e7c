/** Mirrored replicas on NVIDIA's GPUs, each owned by one thread. */
@NullMarked
package dev.lockstep.kernels.internal.cuda;

import org.jspecify.annotations.NullMarked;
