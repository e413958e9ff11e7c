package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Gives an example's elements another shape, in row-major order. */
@Documented
@Target(ElementType.FIELD)
public @interface Reshape {
  /** The new shape. One size may be -1, which stands for whatever is left. */
  int[] value();
}
