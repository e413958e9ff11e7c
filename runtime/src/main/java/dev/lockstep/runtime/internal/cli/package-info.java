/** The command line of a generated trainer. */
@NullMarked
package dev.lockstep.runtime.internal.cli;

import org.jspecify.annotations.NullMarked;
