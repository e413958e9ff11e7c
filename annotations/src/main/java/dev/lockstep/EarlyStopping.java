package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Ends training when a logged value stops improving. */
@Documented
@Target(ElementType.TYPE)
public @interface EarlyStopping {
  /**
   * The logged value to watch: {@code loss} or a field's name, with or without {@code val_}.
   * Whether higher is better follows from the metric.
   */
  String monitor() default "val_loss";

  /** The epochs without improvement after which training ends. */
  int patience() default 0;

  /** The least change that counts as an improvement. */
  double minDelta() default 0;

  /** Whether training ends with the best epoch's weights. */
  boolean restoreBest() default false;
}
