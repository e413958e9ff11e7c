package dev.lockstep;

/** How a kernel starts. The normal forms are cut off at two standard deviations. */
public enum Init {
  /** Uniform, with variance {@code 2 / (fanIn + fanOut)}. */
  GLOROT_UNIFORM,
  /** Normal, with variance {@code 2 / (fanIn + fanOut)}. */
  GLOROT_NORMAL,
  /** Uniform, with variance {@code 2 / fanIn}. */
  HE_UNIFORM,
  /** Normal, with variance {@code 2 / fanIn}. */
  HE_NORMAL,
  /** Uniform, with variance {@code 1 / fanIn}. */
  LECUN_UNIFORM,
  /** Normal, with variance {@code 1 / fanIn}. */
  LECUN_NORMAL,
  /** All zeros. */
  ZEROS,
  /** All ones. */
  ONES
}
