/** The rules that look at a whole model or block. Each is one class. */
@NullMarked
package dev.lockstep.processor.internal.checks;

import org.jspecify.annotations.NullMarked;
