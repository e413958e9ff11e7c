/** What the runtime sees of a device: a group of mirrored replicas. */
@NullMarked
package dev.lockstep.kernels.internal.replicas;

import org.jspecify.annotations.NullMarked;
