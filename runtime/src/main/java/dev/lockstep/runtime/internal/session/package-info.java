/** The trainer that stands behind both the typed API and the command line. */
@NullMarked
package dev.lockstep.runtime.internal.session;

import org.jspecify.annotations.NullMarked;
