package dev.lockstep.runtime.internal.data.feed;

import dev.lockstep.runtime.internal.data.Examples;
import dev.lockstep.runtime.internal.data.Field;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.LongStream;

/** Finds out whether examples are grouped by class, as a sorted table or class folders are. */
final class ClassRuns {
  private ClassRuns() {}

  /**
   * Where each class ends, if each has all its examples in one run. In any other order a class soon
   * returns, so few examples are read.
   */
  static Optional<long[]> ends(Examples examples, int field) {
    Field label = examples.fields().get(field);
    if (!holdsOneClass(examples, label)) {
      return Optional.empty();
    }
    float[][] values = new float[examples.fields().size()][0];
    values[field] = new float[label.width()];
    int[] at = new int[values.length];
    LongStream.Builder ends = LongStream.builder();
    BitSet seen = new BitSet();
    int current = -1;
    for (long index = 0; index < examples.size(); index++) {
      examples.source().read(index, values, at);
      int next = classOf(values[field]);
      if (next != current) {
        if (seen.get(next)) {
          return Optional.empty();
        } else if (index > 0) {
          ends.add(index);
        }
        seen.set(next);
        current = next;
      }
    }
    return Optional.of(ends.add(examples.size()).build().toArray());
  }

  private static boolean holdsOneClass(Examples examples, Field label) {
    boolean classes =
        label.kind() != Field.Kind.NUMBERS || !examples.schema().classNames(label.name()).isEmpty();
    return label.isLabel() && classes && (label.width() == 1 || label.isOneHot());
  }

  private static int classOf(float[] label) {
    if (label.length == 1) {
      return Math.round(label[0]);
    }
    int largest = 0;
    for (int i = 1; i < label.length; i++) {
      largest = label[i] > label[largest] ? i : largest;
    }
    return largest;
  }
}
