/** A checked model: what the front end hands to the stages that write code. */
@NullMarked
package dev.lockstep.processor.internal.model;

import org.jspecify.annotations.NullMarked;
