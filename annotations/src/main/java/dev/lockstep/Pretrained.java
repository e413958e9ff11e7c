package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Applies the network in an ONNX file, which is read while compiling. Its weights go into the jar,
 * and are trained like any others unless the field is {@link Frozen}.
 *
 * <p>The input and the result have their channels last, also where the file has them first.
 */
@Documented
@Target(ElementType.FIELD)
public @interface Pretrained {
  /** A path, which if relative starts at the project's folder, or a {@code classpath:} name. */
  String value();

  /**
   * Where to cut: the last node to keep, its result, or a PyTorch module such as {@code "avgpool"}.
   * By default the whole network is kept.
   */
  String until() default "";

  /** Where the file's input has its channels. The field's own input always has them last. */
  Channels channels() default Channels.DETECT;

  /** The place of the channels among the axes of a file's input. */
  enum Channels {
    /** Told from the file's operators and lengths; a compile error where they leave it open. */
    DETECT,
    /** Right after the batch, as in PyTorch. */
    FIRST,
    /** At the end, or nowhere: the input goes in as it is. */
    LAST
  }
}
