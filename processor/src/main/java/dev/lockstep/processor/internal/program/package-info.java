/**
 * Turns a model into one graph for each pass: its forward direction, its gradients, and the update.
 */
@NullMarked
package dev.lockstep.processor.internal.program;

import org.jspecify.annotations.NullMarked;
