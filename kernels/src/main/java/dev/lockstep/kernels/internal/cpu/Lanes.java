package dev.lockstep.kernels.internal.cpu;

import java.util.ArrayList;
import java.util.List;

/** Numbered arrays that grow to the longest need, so that only the first step allocates. */
final class Lanes {
  private final List<float[]> lanes = new ArrayList<>();

  float[] get(int index, int length) {
    while (lanes.size() <= index) {
      lanes.add(new float[0]);
    }
    if (lanes.get(index).length < length) {
      lanes.set(index, new float[length]);
    }
    return lanes.get(index);
  }
}
