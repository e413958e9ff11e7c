/** cuBLAS, cuDNN and NCCL, each with one handle for one queue. */
@NullMarked
package dev.lockstep.kernels.internal.cuda.libraries;

import org.jspecify.annotations.NullMarked;
