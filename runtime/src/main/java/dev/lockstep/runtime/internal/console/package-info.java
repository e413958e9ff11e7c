/** What a run shows while it goes on. */
@NullMarked
package dev.lockstep.runtime.internal.console;

import org.jspecify.annotations.NullMarked;
