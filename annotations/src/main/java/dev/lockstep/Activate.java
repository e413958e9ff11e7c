package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** An activation as a layer of its own, as after a {@link BatchNorm}. */
@Documented
@Target(ElementType.FIELD)
public @interface Activate {
  /** The function to apply. */
  Activation value();
}
