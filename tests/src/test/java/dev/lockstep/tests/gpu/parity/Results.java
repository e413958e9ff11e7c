package dev.lockstep.tests.gpu.parity;

import static dev.lockstep.tests.harness.Closeness.assertClose;

import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Json;
import dev.lockstep.tests.harness.Safetensors;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** All the numbers that a run gave, by name: weights, history, scores and predictions. */
public record Results(Map<String, Floats> arrays) {
  /** The weights and the history in a run's folder. */
  public static Results of(Path run) {
    Map<String, Floats> arrays = new TreeMap<>(Safetensors.read(run));
    History history = History.read(run);
    for (String column : history.columns()) {
      double[] values = history.column(column);
      arrays.put("logged " + column, Floats.of(i -> values[i], values.length));
    }
    return new Results(arrays);
  }

  void addScores(String json) {
    for (var score : Json.parse(json).properties()) {
      arrays.put("evaluated " + score.getKey(), Floats.of(i -> score.getValue().doubleValue(), 1));
    }
  }

  Results only(Set<String> names) {
    Map<String, Floats> kept = new TreeMap<>(arrays);
    kept.keySet().retainAll(names);
    return new Results(kept);
  }

  public void assertCloseTo(Results expected, double tolerance) {
    assertClose(arrays, expected.arrays, tolerance);
  }

  /** The largest difference, in the measure of {@link #assertCloseTo}. */
  public double distanceTo(Results expected) {
    double largest = 0;
    for (var entry : expected.arrays.entrySet()) {
      float[] want = entry.getValue().values();
      float[] got = arrays.get(entry.getKey()).values();
      for (int i = 0; i < want.length; i++) {
        largest = Math.max(largest, Math.abs(got[i] - want[i]) / Math.max(1, Math.abs(want[i])));
      }
    }
    return largest;
  }
}
