package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Trains a model with the RMSprop optimizer.
 *
 * <p>It belongs on a {@link Mirrored} class. At most one kind of clipping may be set; it acts on
 * the gradient of the global batch.
 */
@Documented
@Target({ElementType.TYPE, ElementType.FIELD})
public @interface RmsProp {
  /** The size of a step. */
  double learningRate() default 0.001;

  /** The share of the squared gradient's moving mean that each step keeps. */
  double rho() default 0.9;

  /** The share of the last update that carries over, from 0 to 1. */
  double momentum() default 0;

  /** Added under the root in the divisor, so that it is never zero. */
  double epsilon() default 1e-7;

  /** If set, each weight's gradient is scaled down to at most this norm. */
  double clipNorm() default 0;

  /** If set, all gradients together are scaled down to at most this norm. */
  double globalClipNorm() default 0;

  /** If set, each element of a gradient is limited to plus or minus this value. */
  double clipValue() default 0;
}
