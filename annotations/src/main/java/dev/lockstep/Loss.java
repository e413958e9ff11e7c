package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a {@link Tensor} field that training minimizes. Its values are averaged over their axes and
 * over the global batch. Where a model has several losses, each is also logged under its name.
 */
@Documented
@Target(ElementType.FIELD)
public @interface Loss {
  /** The factor of this loss in the total. */
  double weight() default 1;
}
