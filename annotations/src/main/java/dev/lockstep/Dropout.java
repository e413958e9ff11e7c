package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * In training, sets random elements to zero and scales up the rest to keep their expected sum. The
 * choice does not depend on the number of replicas.
 */
@Documented
@Target(ElementType.FIELD)
public @interface Dropout {
  /** The probability of dropping an element: at least 0, and below 1. */
  double value();
}
