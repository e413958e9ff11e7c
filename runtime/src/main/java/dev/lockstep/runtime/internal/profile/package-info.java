/** Where the time of a step goes. */
@NullMarked
package dev.lockstep.runtime.internal.profile;

import org.jspecify.annotations.NullMarked;
