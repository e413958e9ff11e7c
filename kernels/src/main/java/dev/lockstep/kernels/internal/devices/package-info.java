/** Chooses among the devices. */
@NullMarked
package dev.lockstep.kernels.internal.devices;

import org.jspecify.annotations.NullMarked;
