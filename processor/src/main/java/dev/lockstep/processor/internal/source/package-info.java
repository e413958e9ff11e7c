/** Reads javac's trees into descriptions, and refuses whatever replica code may not hold. */
@NullMarked
package dev.lockstep.processor.internal.source;

import org.jspecify.annotations.NullMarked;
