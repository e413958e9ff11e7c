/** The files that the processor writes beside a model's classes. */
@NullMarked
package dev.lockstep.kernels.internal.resources;

import org.jspecify.annotations.NullMarked;
