package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.Target;

/** Binds one of a block's {@link Hyper} constants, inside {@link Use}. */
@Documented
@Target({})
public @interface Arg {
  /** The name of the block's constant. */
  String name();

  /** Its value, which may depend on the caller's hyperparameters. A boolean is 0 or 1. */
  double value();
}
