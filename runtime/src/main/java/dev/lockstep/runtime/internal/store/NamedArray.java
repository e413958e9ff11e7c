package dev.lockstep.runtime.internal.store;

import java.util.List;

/** A copy of one weight. */
public final class NamedArray {
  private final String name;
  private final List<Long> shape;
  private final float[] values;

  public NamedArray(String name, List<Long> shape, float[] values) {
    this.name = name;
    this.shape = shape;
    this.values = values;
  }

  public String name() {
    return name;
  }

  public List<Long> shape() {
    return shape;
  }

  public float[] values() {
    return values;
  }

  public boolean isFinite() {
    for (float value : values) {
      if (!Float.isFinite(value)) {
        return false;
      }
    }
    return true;
  }
}
