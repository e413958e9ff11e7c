package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Takes a {@link Block} into a model or another block, with weights of its own.
 *
 * <p>The block reads the field above it, or the tensors in {@code = on(a, b)}. Its tensors are
 * named through the field, as in {@code encoder.mean}.
 */
@Documented
@Target(ElementType.FIELD)
public @interface Use {
  /**
   * Values for the block's hyperparameters. One left unbound is set with {@code --set
   * encoder.LATENT=20}.
   */
  Arg[] value() default {};
}
