/** The annotation processor that compiles a model into its trainer. */
@NullMarked
package dev.lockstep.processor;

import org.jspecify.annotations.NullMarked;
