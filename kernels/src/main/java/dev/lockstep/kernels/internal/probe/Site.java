package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.internal.outline.Outline.Phase;
import java.util.BitSet;
import java.util.List;

/** One tensor of a step, in memory or within a kernel, and what was seen of its values. */
final class Site {
  private static final float LARGEST_FLOAT16 = 65_504;

  /** Sites are numbered in the order in which the step computes them. */
  final int index;

  final Phase phase;
  final String operation;
  final String field;
  final boolean batched;
  final List<Site> sources;

  /** The examples that have such a value; for a tensor that they share, the first stands in. */
  final BitSet nonFinite = new BitSet();

  final BitSet beyondFloat16 = new BitSet();
  float largest;

  Site(
      int index, Phase phase, String operation, String field, boolean batched, List<Site> sources) {
    this.index = index;
    this.phase = phase;
    this.operation = operation;
    this.field = field;
    this.batched = batched;
    this.sources = sources;
  }

  /** Looks at {@code count} values, which start at element {@code first} of the tensor. */
  void inspect(float[] lane, int count, long first, long perExample) {
    for (int i = 0; i < count; i++) {
      float size = Math.abs(lane[i]);
      boolean finite = Float.isFinite(size);
      if (finite && size > largest) {
        largest = size;
      }
      if (!finite || size > LARGEST_FLOAT16) {
        (finite ? beyondFloat16 : nonFinite).set(batched ? (int) ((first + i) / perExample) : 0);
      }
    }
  }

  /** Takes over what was seen of other elements. */
  void include(Site part) {
    nonFinite.or(part.nonFinite);
    beyondFloat16.or(part.beyondFloat16);
    largest = Math.max(largest, part.largest);
  }

  boolean isFaulty() {
    return !nonFinite.isEmpty();
  }
}
