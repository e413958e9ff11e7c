package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a {@link Tensor} field as a result of its model or block. Where no field is marked, the
 * result is the last one that depends on no label and is no loss.
 */
@Documented
@Target(ElementType.FIELD)
public @interface Output {}
