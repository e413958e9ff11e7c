/**
 * Rewrites of a convolution into others that oneDNN computes faster, or into matrix products where
 * oneDNN is not trusted with it. Each is chosen from the shapes and the CPU's vector width, never
 * by timing, so the same run always gives the same bits.
 */
@NullMarked
package dev.lockstep.kernels.internal.convolution;

import org.jspecify.annotations.NullMarked;
