/** Turns one pass over one row count into graphs, with the all-reduces between them. */
@NullMarked
package dev.lockstep.kernels.internal.cuda.script;

import org.jspecify.annotations.NullMarked;
