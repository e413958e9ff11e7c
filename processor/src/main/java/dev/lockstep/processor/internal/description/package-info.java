/**
 * What a class says, with every name resolved and nothing of javac left. Blocks and replica methods
 * carry this form in their jars.
 */
@NullMarked
package dev.lockstep.processor.internal.description;

import org.jspecify.annotations.NullMarked;
