/** Holds a device's results to those of one CPU replica. */
@NullMarked
package dev.lockstep.runtime.internal.doctor;

import org.jspecify.annotations.NullMarked;
