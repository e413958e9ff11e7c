package dev.lockstep.runtime.internal.data.feed;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.ClassCounts;
import dev.lockstep.runtime.internal.data.Examples;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.Hashes;
import dev.lockstep.runtime.internal.data.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Examples divided for training and validation, and what is doubtful about the division. */
public record Split(Examples training, Examples validation, List<String> warnings) {
  /** No pass over the data has this number, so the split's shuffle is its own. */
  private static final long SHUFFLE_KEY = -1;

  /** Keeps the last {@code fraction} for validation, after a shuffle if that is asked for. */
  public static Split of(Examples all, double fraction, boolean shuffled, long seed) {
    long size = all.size();
    long cut = (long) Math.floor(size * (1.0 - fraction));
    if (cut <= 0 || cut >= size) {
      throw new BadDataException(
          "a validation split of "
              + fraction
              + " leaves none of "
              + Words.count(size, "example")
              + " for "
              + (cut <= 0 ? "training" : "validation")
              + "; change --validation-split, or give --validation");
    }
    long key = Hashes.mix(seed, SHUFFLE_KEY);
    LongUnaryOperator order = shuffled ? i -> Permutation.at(i, size, key) : i -> i;
    Examples validation = all.select(size - cut, i -> order.applyAsLong(cut + i));
    List<String> warnings = new ArrayList<>();
    for (int field = 0; field < all.fields().size(); field++) {
      warnings.addAll(missingClasses(all, validation, field, shuffled));
    }
    return new Split(all.select(cut, order), validation, warnings);
  }

  private static List<String> missingClasses(
      Examples all, Examples validation, int field, boolean shuffled) {
    Field label = all.fields().get(field);
    ClassCounts total = all.classCounts().get(label.name());
    // Labels for each position are as large as the inputs, and too costly to read again.
    if (total == null || label.shape().size() > 1) {
      return List.of();
    }
    ClassCounts held = count(validation, field);
    List<String> warnings = new ArrayList<>();
    for (boolean inTraining : List.of(true, false)) {
      List<String> missing =
          ClassCounts.tracked(total.classes())
              .filter(c -> total.of(c) > 0 && held.of(c) == (inTraining ? total.of(c) : 0))
              .mapToObj(
                  c -> all.schema().className(label, c) + " (" + Words.grouped(total.of(c)) + ")")
              .toList();
      if (!missing.isEmpty()) {
        warnings.add(
            "the "
                + (inTraining ? "training" : "validation")
                + " split is missing "
                + Words.count(missing.size(), "class")
                + " of "
                + label.name()
                + ", whose examples are all in the other split: "
                + Words.list(missing)
                + (shuffled ? "" : "; if the data is sorted by class, use --shuffle-split"));
      }
    }
    return warnings;
  }

  private static ClassCounts count(Examples examples, int field) {
    Field label = examples.fields().get(field);
    float[][] values = new float[examples.fields().size()][0];
    values[field] = new float[label.width()];
    int[] at = new int[values.length];
    ClassCounts counts = new ClassCounts();
    for (long index = 0; index < examples.size(); index++) {
      examples.source().read(index, values, at);
      counts.add(label, values[field], 0, values[field].length);
    }
    return counts;
  }
}
