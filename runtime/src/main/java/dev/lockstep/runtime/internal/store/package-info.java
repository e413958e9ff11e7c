/** The files in a run's folder. */
@NullMarked
package dev.lockstep.runtime.internal.store;

import org.jspecify.annotations.NullMarked;
