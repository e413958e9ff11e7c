package dev.lockstep.runtime.internal.data;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds texts in a vocabulary. Slips of typing are forgiven where that leaves no doubt. */
public final class Categories {
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> folded = new HashMap<>();

  public Categories(List<String> vocabulary) {
    for (int index = 0; index < vocabulary.size(); index++) {
      exact.put(vocabulary.get(index), index);
      folded.merge(fold(vocabulary.get(index)), index, (a, b) -> -1);
    }
  }

  /** A text's index, or -1. */
  public int indexOf(String text) {
    Integer index = exact.get(text);
    return index != null ? index : text.isEmpty() ? -1 : folded.getOrDefault(fold(text), -1);
  }

  /** Whether another category is nearly the same as this one. */
  public boolean hasTwin(String text) {
    return folded.getOrDefault(fold(text), 0) < 0;
  }

  /** Removes letter case, full-width forms and a final period. */
  private static String fold(String text) {
    String plain = Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return plain.endsWith(".") ? plain.substring(0, plain.length() - 1) : plain;
  }
}
