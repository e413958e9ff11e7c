/** Checks on ordinary Java, in every class of a compilation, once javac has attributed it. */
@NullMarked
package dev.lockstep.processor.internal.coordinator;

import org.jspecify.annotations.NullMarked;
