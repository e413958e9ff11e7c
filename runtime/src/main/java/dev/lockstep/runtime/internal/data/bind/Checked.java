package dev.lockstep.runtime.internal.data.bind;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.Limits;
import dev.lockstep.runtime.internal.data.Selection;
import dev.lockstep.runtime.internal.data.Source;
import dev.lockstep.runtime.internal.data.Words;
import java.util.List;

/** Lets through only what a field accepts, and makes class indices count from 0. */
final class Checked extends Selection {
  private final Field[] fields;
  private final int[] widths;

  Checked(Source source, List<Field> fields) {
    super(source);
    this.fields = fields.toArray(Field[]::new);
    this.widths = Field.widths(fields);
  }

  @Override
  public void read(long index, float[][] into, int[] at) {
    super.read(index, into, at);
    for (int f = 0; f < fields.length; f++) {
      float[] values = into[f];
      if (values.length == 0) {
        continue;
      }
      int end = at[f] + widths[f];
      int bad =
          switch (fields[f].kind()) {
            case NUMBERS -> firstNonFinite(values, at[f], end);
            case INDICES ->
                shift(values, at[f], end, fields[f].firstClass(), classes(fields[f]), true);
            case PROBABILITIES -> shift(values, at[f], end, offset(fields[f]), 2, false);
          };
      if (bad < end) {
        throw BadDataException.at(place(index, f, bad - at[f]), explain(fields[f], values[bad]));
      }
    }
  }

  private static int firstNonFinite(float[] values, int from, int to) {
    int i = from;
    while (i < to && Float.isFinite(values[i])) {
      i++;
    }
    return i;
  }

  /** Subtracts {@code first} from the values, and stops at one that is then out of range. */
  private static int shift(float[] values, int from, int to, int first, int count, boolean whole) {
    for (int i = from; i < to; i++) {
      float value = values[i] - first;
      if (!(value >= 0 && value <= count - 1) || (whole && value != (int) value)) {
        return i;
      }
      values[i] = value;
    }
    return to;
  }

  private static int classes(Field field) {
    return field.classes() > 0 ? Math.min(field.classes(), Limits.CLASSES) : Limits.CLASSES;
  }

  /** A binary label may count from {@code firstClass}; a one-hot one has no use for it. */
  private static int offset(Field field) {
    List<Integer> shape = field.shape();
    return shape.isEmpty() || shape.get(shape.size() - 1) == 1 ? field.firstClass() : 0;
  }

  private static String explain(Field field, float value) {
    String number = Words.number(value);
    if (!Float.isFinite(value)) {
      return number + " is not a finite 32-bit number";
    }
    if (field.kind() == Field.Kind.PROBABILITIES) {
      String range = offset(field) + " to " + (offset(field) + 1);
      return number + " is outside " + range + ", the range of label " + field.name();
    }
    String what = field.isLabel() ? "classes" : "indices";
    if (value != Math.rint(value)) {
      return number + " is not a whole number, but " + field.name() + " holds " + what;
    }
    long first = field.firstClass();
    long last = first + classes(field) - 1;
    String range = field.classes() > 0 || value > last ? first + " to " + last : first + " and up";
    String problem = number + " is outside the " + what + " of " + field.name() + ", " + range;
    boolean offByOne = field.isLabel() && Math.abs(value - (value > last ? last : first)) == 1;
    return offByOne ? problem + "; @Label(firstClass) says where they start" : problem;
  }
}
