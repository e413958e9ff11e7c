/** NumPy and IDX files. */
@NullMarked
package dev.lockstep.runtime.internal.data.array;

import org.jspecify.annotations.NullMarked;
