package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a model's static method {@code void f(Run<M> run)} that is called after each epoch.
 *
 * <p>It is ordinary Java, runs once, and sees values that are already reduced across replicas.
 */
@Documented
@Target(ElementType.METHOD)
public @interface OnEpochEnd {}
