/**
 * The language in which models are written: start at {@link dev.lockstep.Mirrored}.
 *
 * <p>A field with a layer annotation is that layer's output. Its input is the {@link
 * dev.lockstep.Tensor} field or block above it, skipping labels and losses, or the tensor in {@code
 * = on(...)}. Shapes leave out the batch axis, and channels come last.
 */
@NullMarked
package dev.lockstep;

import org.jspecify.annotations.NullMarked;
