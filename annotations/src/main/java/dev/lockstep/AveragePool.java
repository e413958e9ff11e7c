package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** The mean of each window, channel by channel, for an input of any rank. Padding takes no part. */
@Documented
@Target(ElementType.FIELD)
public @interface AveragePool {
  /** The size of the window: one number for all axes, or one for each. */
  int[] size() default 2;

  /** The step between windows. Left out, it is their size. */
  int[] strides() default {};

  /** What happens at the edges. */
  Padding padding() default Padding.VALID;
}
