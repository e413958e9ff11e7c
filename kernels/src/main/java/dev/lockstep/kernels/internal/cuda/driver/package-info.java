/** The CUDA driver's objects. Each belongs to one context, and to the thread that owns it. */
@NullMarked
package dev.lockstep.kernels.internal.cuda.driver;

import org.jspecify.annotations.NullMarked;
