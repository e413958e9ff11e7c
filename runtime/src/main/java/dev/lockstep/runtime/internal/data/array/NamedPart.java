package dev.lockstep.runtime.internal.data.array;

import dev.lockstep.runtime.internal.data.Request;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parts of a data set whose arrays are named like {@code x_train} or {@code test_labels}. */
enum NamedPart {
  TRAIN("train(?:ing)?"),
  VALIDATION("val(?:id(?:ation)?)?|dev"),
  TEST("test(?:ing)?");

  private final Pattern name;

  NamedPart(String word) {
    name = Pattern.compile("(?i)(?:" + word + ")[-_ ]?(.+)|(.+?)[-_ ]?(?:" + word + ")");
  }

  /** The parts that may serve a purpose, the best first. */
  static List<NamedPart> serving(Request.Part purpose) {
    return switch (purpose) {
      case TRAINING -> List.of(TRAIN, VALIDATION, TEST);
      case VALIDATION -> List.of(VALIDATION, TEST, TRAIN);
      case TEST -> List.of(TEST, VALIDATION, TRAIN);
    };
  }

  /** An array's name without this part's word; empty if it does not have the word. */
  String strip(String array) {
    Matcher parts = name.matcher(array);
    return !parts.matches() ? "" : parts.group(1) != null ? parts.group(1) : parts.group(2);
  }
}
