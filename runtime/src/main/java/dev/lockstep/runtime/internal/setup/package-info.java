/** From a model's description and the user's choices to the plan of a run. */
@NullMarked
package dev.lockstep.runtime.internal.setup;

import org.jspecify.annotations.NullMarked;
