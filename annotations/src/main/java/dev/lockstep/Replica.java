package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a static method that is part of a model: it is translated into the graph where it is
 * called, and never runs as Java.
 *
 * <p>It may hold local variables, constants, hyperparameters, tensor operations, calls of other
 * {@code @Replica} methods, and branches and loops on constants. Anything else is a compile error.
 */
@Documented
@Target(ElementType.METHOD)
public @interface Replica {}
