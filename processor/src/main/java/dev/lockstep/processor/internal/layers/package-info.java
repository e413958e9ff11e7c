/**
 * The layers. Each is one class that checks its attributes, says its shape rule, and adds its
 * weights and nodes.
 */
@NullMarked
package dev.lockstep.processor.internal.layers;

import org.jspecify.annotations.NullMarked;
