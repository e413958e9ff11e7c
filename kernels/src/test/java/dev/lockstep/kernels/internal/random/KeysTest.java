package dev.lockstep.kernels.internal.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeysTest {
  private static final int DRAWS = 1 << 18;

  /** Five standard errors of a mean of values whose deviation is below 0.3. */
  private static final double ERROR = 5 * 0.3 / Math.sqrt(DRAWS);

  private static double uniform(long step, int example, int element) {
    long key = Keys.derive(Keys.step(7, step), example);
    return Keys.centre(Float.intBitsToFloat(Keys.bits((int) key + element, (int) (key >>> 32))));
  }

  private static double mean(IntToDoubleFunction draw) {
    return IntStream.range(0, DRAWS).mapToDouble(draw).average().orElseThrow();
  }

  @Test
  void drawsAreUniform() {
    for (double rate : new double[] {0.02, 0.1, 0.9}) {
      assertThat(mean(i -> uniform(0, 0, i) < rate ? 1 : 0)).isCloseTo(rate, within(ERROR));
    }
  }

  @Test
  void neighbouringElementsExamplesAndStepsAreUncorrelated() {
    for (int[] shift : new int[][] {{0, 0, 1}, {0, 0, 256}, {0, 1, 0}, {1, 0, 0}}) {
      double covariance =
          mean(i -> (uniform(0, 0, i) - 0.5) * (uniform(shift[0], shift[1], i + shift[2]) - 0.5));
      assertThat(covariance).isCloseTo(0, within(0.3 * ERROR));
    }
  }

  @Test
  void theEndsOfTheRangeAreOpen() {
    assertThat(Keys.centre(1f)).isPositive();
    assertThat(Keys.centre(Math.nextDown(2f))).isLessThan(1);
  }
}
