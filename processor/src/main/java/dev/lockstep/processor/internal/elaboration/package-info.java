/**
 * Runs descriptions while compiling: inlines blocks and methods, unrolls loops, and builds the
 * graph with its shapes.
 */
@NullMarked
package dev.lockstep.processor.internal.elaboration;

import org.jspecify.annotations.NullMarked;
