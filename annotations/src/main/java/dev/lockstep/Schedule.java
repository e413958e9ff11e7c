package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a model's static method that sets the learning rate before each epoch: {@code double f(int
 * epoch, double rate)}, optionally with a third parameter {@code Run<M>}.
 *
 * <p>Epochs count from 0, and {@code rate} is the current rate. The method is ordinary Java and
 * runs once, whatever the number of replicas.
 */
@Documented
@Target(ElementType.METHOD)
public @interface Schedule {}
