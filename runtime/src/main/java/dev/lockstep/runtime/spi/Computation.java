package dev.lockstep.runtime.spi;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a model predicts, in the terms in which it was written.
 *
 * @param steps each such as {@code hidden: @Dense(#0, units=8, weights=hidden)}: a field, a layer
 *     or an operation, the steps that it reads, and the attributes that are not at their defaults
 */
public record Computation(List<String> steps) {
  /** An optional attribute's name, the number of a value, and the attribute's default. */
  private static final Pattern VALUE = Pattern.compile("(, \\w+=)?\\{(\\d+)(?:\\|([^}]+))?}");

  /** Keeps a copy of the steps. */
  public Computation {
    steps = List.copyOf(steps);
  }

  /**
   * The steps in a text with a line for each. In it {@code {0}} stands for the first of {@code
   * values}, and {@code {0|1}} for the same in an attribute whose default is 1.
   */
  public static Computation of(List<String> textParts, double... values) {
    Matcher places = VALUE.matcher(String.join("", textParts));
    return new Computation(places.replaceAll(place -> fill(place, values)).lines().toList());
  }

  private static String fill(MatchResult place, double[] values) {
    double value = values[Integer.parseInt(place.group(2))];
    String number = value == (long) value ? Long.toString((long) value) : Double.toString(value);
    if (place.group(1) == null) {
      return number;
    }
    boolean usual = place.group(3) != null && Double.parseDouble(place.group(3)) == value;
    return usual ? "" : place.group(1) + number;
  }
}
