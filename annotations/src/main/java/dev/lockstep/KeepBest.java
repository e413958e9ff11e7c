package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Makes the run's {@code weights.safetensors} the best epoch's instead of the last one's. */
@Documented
@Target(ElementType.TYPE)
public @interface KeepBest {
  /**
   * The logged value to watch: {@code loss} or a field's name, with or without {@code val_}.
   * Whether higher is better follows from the metric.
   */
  String monitor() default "val_loss";
}
