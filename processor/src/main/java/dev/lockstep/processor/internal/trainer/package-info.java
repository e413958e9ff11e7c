/**
 * Writes the trainer of a model: its keys, its entry points and its description for the runtime.
 */
@NullMarked
package dev.lockstep.processor.internal.trainer;

import org.jspecify.annotations.NullMarked;
