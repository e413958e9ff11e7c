package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a model. All that the class declares is mirrored on each replica.
 *
 * <p>The class is a description, and nobody instantiates it. For a model {@code Digits} the
 * processor writes {@code DigitsTrainer}, with a {@code main} and a typed API, and {@code
 * DigitsReplica}, the step of one replica. A model needs an {@link Input}, a {@link Loss} and one
 * optimizer.
 */
@Documented
@Target(ElementType.TYPE)
public @interface Mirrored {
  /** The number of replicas. Left out, it is one for each visible GPU, or else fits the CPU. */
  int replicas() default 0;

  /** The number format in which layers compute. */
  Precision precision() default Precision.FLOAT32;
}
