/** What generated trainers say about their model. It is not meant for hand-written code. */
@NullMarked
package dev.lockstep.runtime.spi;

import org.jspecify.annotations.NullMarked;
