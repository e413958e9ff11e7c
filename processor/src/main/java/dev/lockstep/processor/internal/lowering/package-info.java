/** What layers and operations share while they add their nodes to a model's graph. */
@NullMarked
package dev.lockstep.processor.internal.lowering;

import org.jspecify.annotations.NullMarked;
