/** The immutable graph of primitive operations that the compiler's stages hand to one another. */
@NullMarked
package dev.lockstep.processor.internal.graph;

import org.jspecify.annotations.NullMarked;
