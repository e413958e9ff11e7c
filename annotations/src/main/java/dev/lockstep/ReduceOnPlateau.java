package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Lowers the learning rate when a logged value stops improving. */
@Documented
@Target(ElementType.TYPE)
public @interface ReduceOnPlateau {
  /**
   * The logged value to watch: {@code loss} or a field's name, with or without {@code val_}.
   * Whether higher is better follows from the metric.
   */
  String monitor() default "val_loss";

  /** What the rate is multiplied by: above 0 and below 1. */
  double factor() default 0.1;

  /** The epochs without improvement after which the rate falls. */
  int patience() default 10;

  /** The rate is never lowered past this. */
  double minLearningRate() default 0;
}
