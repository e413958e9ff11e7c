package dev.lockstep.runtime.internal.training;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNanIsNeverBest(boolean higherIsBetter) {
    Monitor monitor = new Monitor("x", higherIsBetter, 0);
    assertThat(
            Stream.of(Double.NaN, 1.0, Double.NaN, 1.0).map(x -> monitor.improves(Map.of("x", x))))
        .containsExactly(false, true, false, false);
  }

  @Test
  void smallGainsAddUpAgainstTheBestAndTheMarginHasNoSign() {
    Monitor monitor = new Monitor("x", true, -1);
    assertThat(Stream.of(1.0, 1.5, 2.0, 2.25, 3.0).map(x -> monitor.improves(Map.of("x", x))))
        .containsExactly(true, false, false, true, false);
  }
}
