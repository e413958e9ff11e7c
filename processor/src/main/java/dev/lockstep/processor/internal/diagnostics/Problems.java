package dev.lockstep.processor.internal.diagnostics;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.function.Predicate;

/** Collects a compilation's errors, so that one mistake gives one. */
public final class Problems {
  private final List<Problem> pending = new ArrayList<>();

  public void report(Message message, Place place, Object... details) {
    add(Problem.of(message, place, details));
  }

  public void add(Problem problem) {
    pending.add(problem);
  }

  /** Removes the problems at the matching places, and returns those to show, in source order. */
  public List<Problem> take(Predicate<Place> where) {
    List<Problem> found =
        pending.stream()
            .filter(problem -> where.test(problem.place()))
            .sorted(Comparator.comparing(Problem::tag))
            .toList();
    pending.removeAll(new HashSet<>(found));
    List<Problem> kept = new ArrayList<>();
    for (Problem problem : found) {
      if (kept.stream().noneMatch(earlier -> earlier.covers(problem))) {
        kept.removeIf(problem::covers);
        kept.add(problem);
      }
    }
    kept.sort(
        Comparator.comparing((Problem problem) -> problem.place().file())
            .thenComparingInt(problem -> problem.place().start()));
    return kept;
  }
}
