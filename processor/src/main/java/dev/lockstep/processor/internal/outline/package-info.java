/** Describes a training step to the tools that time it and that diagnose it. */
@NullMarked
package dev.lockstep.processor.internal.outline;

import org.jspecify.annotations.NullMarked;
