package dev.lockstep.runtime.internal.data;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds texts in a vocabulary. Letter case is ignored where that leaves no doubt. */
public final class Categories {
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> caseless = new HashMap<>();

  public Categories(List<String> vocabulary) {
    for (int index = 0; index < vocabulary.size(); index++) {
      exact.put(vocabulary.get(index), index);
      caseless.merge(vocabulary.get(index).toLowerCase(Locale.ROOT), index, (a, b) -> -1);
    }
  }

  /** A text's index, or -1. */
  public int indexOf(String text) {
    Integer index = exact.get(text);
    return index != null ? index : caseless.getOrDefault(text.toLowerCase(Locale.ROOT), -1);
  }

  /** Whether another category differs from this one only in case. */
  public boolean hasTwin(String text) {
    return caseless.getOrDefault(text.toLowerCase(Locale.ROOT), 0) < 0;
  }
}
