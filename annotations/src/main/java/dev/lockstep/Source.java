package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a model's static method {@code (Path) -> Dataset} that replaces the built-in readers of
 * data files.
 */
@Documented
@Target(ElementType.METHOD)
public @interface Source {}
