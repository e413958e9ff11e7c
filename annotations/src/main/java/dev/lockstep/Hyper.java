package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a {@code static final} {@code int}, {@code double} or {@code boolean} constant that a run
 * may change, as in {@code --set RATE=0.01}, without recompiling.
 *
 * <p>It may set any size, rate or coefficient, and constants derived from it follow it. Ordinary
 * Java would see only the default, so it must ask {@code Run.get} instead.
 */
@Documented
@Target(ElementType.FIELD)
public @interface Hyper {
  /** The lower end of the range worth searching. */
  double min() default Double.NEGATIVE_INFINITY;

  /** The upper end of the range worth searching. */
  double max() default Double.POSITIVE_INFINITY;

  /** Whether the range is on a logarithmic scale. */
  boolean log() default false;
}
