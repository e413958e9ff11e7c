package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Joins all axes of an example into one, in row-major order. */
@Documented
@Target(ElementType.FIELD)
public @interface Flatten {}
