/** Random search over the ranges of hyperparameters. */
@NullMarked
package dev.lockstep.runtime.internal.sweep;

import org.jspecify.annotations.NullMarked;
