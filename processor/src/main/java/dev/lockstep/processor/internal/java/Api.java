package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.ClassName;

/** The types that generated code uses, by name, since the processor does not load them. */
final class Api {
  static final ClassName BUFFER = kernels("Buffer");
  static final ClassName DEVICE = kernels("Device");
  static final ClassName GPU = kernels("Gpu");
  static final ClassName INITIALIZER = kernels("Initializer");
  static final ClassName LANE_MATH = kernels("LaneMath");
  static final ClassName LAYOUT = kernels("Layout");
  static final ClassName PRODUCT = kernels("Product");
  static final ClassName SPLIT = kernels("Launch").nestedClass("Split");
  static final ClassName STEP = kernels("Step");
  static final ClassName TALLY = kernels("Tally");
  static final ClassName HISTOGRAM = kernels("Histogram");
  static final ClassName TILE = kernels("Tile");
  static final ClassName SUM = TILE.nestedClass("Sum");
  static final ClassName VALUES = kernels("Values");
  static final ClassName WINDOW = kernels("Window");
  static final ClassName AXIS = WINDOW.nestedClass("Axis");

  private Api() {}

  private static ClassName kernels(String name) {
    return ClassName.get("dev.lockstep.kernels", name);
  }
}
