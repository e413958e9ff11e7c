package dev.lockstep.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;

/**
 * Asserts that each value is within a tolerance of the expected one: absolute up to a magnitude of
 * 1, and relative above. NaN and infinity are close to nothing.
 */
public final class Closeness {
  private Closeness() {}

  public static void assertClose(String what, double actual, double expected, double tolerance) {
    if (!isClose(actual, expected, tolerance)) {
      throw new AssertionError(
          "%s is %s, not within %s of %s".formatted(what, actual, tolerance, expected));
    }
  }

  public static void assertClose(
      String what, double[] actual, double[] expected, double tolerance) {
    assertThat(actual.length).as("the length of %s", what).isEqualTo(expected.length);
    for (int i = 0; i < expected.length; i++) {
      if (!isClose(actual[i], expected[i], tolerance)) {
        assertClose(what + "[" + i + "]", actual[i], expected[i], tolerance);
      }
    }
  }

  public static void assertClose(String what, float[] actual, float[] expected, double tolerance) {
    assertClose(what, widen(actual), widen(expected), tolerance);
  }

  public static void assertClose(String what, Floats actual, Floats expected, double tolerance) {
    assertThat(actual.shape()).as("the shape of %s", what).isEqualTo(expected.shape());
    assertClose(what, actual.values(), expected.values(), tolerance);
  }

  /** Compares weights, which must have the same names and shapes. */
  public static void assertClose(
      Map<String, Floats> actual, Map<String, Floats> expected, double tolerance) {
    assertThat(actual.keySet()).isNotEmpty().isEqualTo(expected.keySet());
    expected.forEach((name, values) -> assertClose(name, actual.get(name), values, tolerance));
  }

  private static boolean isClose(double actual, double expected, double tolerance) {
    return Double.isFinite(expected)
        && Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected));
  }

  private static double[] widen(float[] values) {
    return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
  }
}
