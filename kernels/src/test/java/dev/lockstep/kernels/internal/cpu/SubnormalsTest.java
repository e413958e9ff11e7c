package dev.lockstep.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class SubnormalsTest {
  private volatile float smallest = Float.MIN_NORMAL;

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void theyAreZeroOnlyUntilRestored() {
    try (Subnormals subnormals = new Subnormals()) {
      subnormals.flush();
      int flushed = Float.floatToRawIntBits(smallest / 2);
      subnormals.restore();

      assertThat(flushed).isZero();
      assertThat(smallest / 2).isPositive();
    }
  }
}
