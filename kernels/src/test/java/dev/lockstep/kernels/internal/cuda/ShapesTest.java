package dev.lockstep.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShapesTest {
  private final Shapes shapes = new Shapes();
  private final Job job = new Job();

  @Test
  void theLeastRecentlyUsedSizeMakesRoom() {
    IntStream.rangeClosed(1, Shapes.KEPT).forEach(size -> assertThat(isNew(size)).isTrue());
    assertThat(isNew(2)).isFalse();
    int ofTwo = job.shape;
    assertThat(isNew(1)).isFalse();

    assertThat(isNew(100)).isTrue();

    assertThat(isNew(2)).isFalse();
    assertThat(job.shape).isEqualTo(ofTwo);
    assertThat(isNew(4)).isFalse();
    assertThat(isNew(3)).isTrue();
  }

  private boolean isNew(int examples) {
    job.examples = examples;
    return shapes.assign(job);
  }
}
