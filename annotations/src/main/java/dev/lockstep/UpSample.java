package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Repeats each position, for an input of any rank. */
@Documented
@Target(ElementType.FIELD)
public @interface UpSample {
  /** How many times: one number for all axes before the channels, or one for each. */
  int[] size() default 2;
}
