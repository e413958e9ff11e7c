package dev.lockstep.runtime.internal.data.table;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What a cell looks like. Only words can make a column one of text. */
enum CellKind {
  EMPTY,
  /** Stands for a missing or non-finite number. */
  PLACEHOLDER,
  /** A number, or an attempt at one, such as {@code 12%} or {@code $5}. */
  NUMBER,
  WORD;

  private static final Set<String> PLACEHOLDERS =
      Set.of(
          "na",
          "n/a",
          "n.a.",
          "<na>",
          "nan",
          "-nan",
          "null",
          "nil",
          "none",
          "missing",
          "unknown",
          "\\n",
          "?",
          "-",
          "--",
          "\u2013",
          "\u2014",
          ".",
          "inf",
          "+inf",
          "-inf",
          "infinity",
          "+infinity",
          "-infinity",
          "\u221E",
          "#n/a",
          "#div/0!",
          "#value!",
          "#ref!",
          "#num!",
          "#name?",
          "#null!");

  private static final Pattern ATTEMPT =
      Pattern.compile(
          "[-+\u2212(\\p{Sc} ]*+[.,]?\\p{Nd}[\\p{Nd}.,'\\p{Zs}]*+([eE][-+]?[0-9]++)?[%)\\p{Sc}]?");

  static CellKind of(String cell) {
    if (cell.isEmpty()) {
      return EMPTY;
    } else if (!Float.isNaN(Numbers.parseEither(cell)) || ATTEMPT.matcher(cell).matches()) {
      return NUMBER;
    }
    return PLACEHOLDERS.contains(cell.toLowerCase(Locale.ROOT)) ? PLACEHOLDER : WORD;
  }
}
