package dev.lockstep.runtime.internal.data.table;

import dev.lockstep.runtime.internal.data.ColumnType;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A time of day: {@code 14:30}, {@code 2:30:05.25 PM} or {@code 14:30+01:00}.
 *
 * @param seconds since midnight, in UTC where the cell names a zone
 */
record Time(double seconds) implements Value {
  private static final int HOUR = 3600;

  private static final Pattern PARTS =
      Pattern.compile(
          "(?i)(?<hour>[0-9]{1,2})"
              + "(?::(?<minute>[0-5][0-9])(?::(?<second>(?:[0-5][0-9]|60)(?:[.,][0-9]++)?))?)?"
              + "(?: ?(?<half>[ap])\\.?m\\.?)?"
              + " ?(?:Z|UTC|GMT)?"
              + "(?:(?<sign>[-+])(?<zoneHour>[01][0-9]):?(?<zoneMinute>[0-5][0-9])?)?");

  static @Nullable Time parse(String cell) {
    Matcher parts = PARTS.matcher(cell);
    if (!parts.matches()) {
      return null;
    }
    double hour = part(parts, "hour");
    String half = parts.group("half");
    if (half == null ? parts.group("minute") == null : hour > 12) {
      return null;
    }
    if (half != null) {
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    double local = HOUR * hour + 60 * part(parts, "minute") + part(parts, "second");
    double zone = HOUR * part(parts, "zoneHour") + 60 * part(parts, "zoneMinute");
    return local > 24 * HOUR
        ? null
        : new Time("-".equals(parts.group("sign")) ? local + zone : local - zone);
  }

  private static double part(Matcher parts, String name) {
    String digits = parts.group(name);
    return digits == null ? 0 : Double.parseDouble(digits.replace(',', '.'));
  }

  @Override
  public double in(ColumnType type, char mark) {
    return type.kind() == ColumnType.Kind.TIME ? seconds / HOUR : Double.NaN;
  }
}
