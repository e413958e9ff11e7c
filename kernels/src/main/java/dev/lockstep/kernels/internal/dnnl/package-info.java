/** Matrix products, convolutions and pools through oneDNN's C interface, one thread at a time. */
@NullMarked
package dev.lockstep.kernels.internal.dnnl;

import org.jspecify.annotations.NullMarked;
