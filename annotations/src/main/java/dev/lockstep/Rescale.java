package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Computes {@code input * value + offset}. */
@Documented
@Target(ElementType.FIELD)
public @interface Rescale {
  /** The factor. Write {@code 1 / 255.0}: in Java, {@code 1 / 255} is 0. */
  double value();

  /** Added after scaling. */
  double offset() default 0;
}
