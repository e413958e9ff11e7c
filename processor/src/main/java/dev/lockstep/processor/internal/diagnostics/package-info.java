/** Compile errors: their tags, their texts and their places. */
@NullMarked
package dev.lockstep.processor.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
