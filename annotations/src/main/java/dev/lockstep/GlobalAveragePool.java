package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** The mean of each channel over all other axes. */
@Documented
@Target(ElementType.FIELD)
public @interface GlobalAveragePool {}
