package dev.lockstep;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Shifts images, by a separate draw on each axis.
 *
 * <p>It acts in training only, on an input of shape (height, width, channels), with a fresh draw
 * for each image. Values are interpolated bilinearly, and the image is mirrored at its edges.
 */
@Documented
@Target(ElementType.FIELD)
public @interface RandomTranslation {
  /** The largest shift either way, as a share of the height or the width. */
  double value();
}
