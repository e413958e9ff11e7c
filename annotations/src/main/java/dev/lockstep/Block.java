package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a reusable group of layers, which a model or another block takes in with {@link Use}.
 *
 * <p>Its {@link Input} fields take the shapes of what the caller passes. A block may live in
 * another jar, if that jar was compiled with the Lockstep processor.
 */
@Documented
@Target(ElementType.TYPE)
public @interface Block {}
