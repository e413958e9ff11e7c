package dev.lockstep.tests.language;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Each pixel of the image holds its own offset from the centre, so an augmented pixel tells where
 * it was read. The model logs moments of that, which follow from the distributions.
 */
class AugmentationTest {
  private static final int HEIGHT = 21;
  private static final int WIDTH = 41;
  private static final int IMAGES = 1000;

  /** The pixel that is watched lies this far to the right of the centre. */
  private static final int RIGHT = 4;

  private static final int DOWN = 2;

  private static final Compilation COMPILED =
      Javac.compile(
              """
              @Mirrored @Sgd abstract class Moved {
                @Hyper static final boolean ACROSS = false, DOWN = false;
                @Hyper static final double TURN = 0, ZOOM = 0, SHIFT = 0;
                @Input(shape = {21, 41, 2}) Tensor image;
                @RandomFlip(horizontal = ACROSS, vertical = DOWN) Tensor flipped;
                @RandomRotation(TURN) Tensor turned;
                @RandomZoom(ZOOM) Tensor zoomed;
                @RandomTranslation(SHIFT) Tensor shifted;
                @Label(shape = {21, 41, 2}) Tensor watchX;
                @Label(shape = {21, 41, 2}) Tensor watchY;
                Tensor x = shifted.times(watchX).sum();
                Tensor y = shifted.times(watchY).sum();
                @Loss Tensor loss = shifted.minus(image).abs();
                Metric meanX = average(x), meanY = average(y), product = average(x.times(y));
                Metric squareX = average(x.square()), squareY = average(y.square());
              }
              """)
          .orFail();

  private static final Path DATA = data();

  @Test
  void flipsTossACoinForEachDirection() {
    History one = train(1, "ACROSS=true");
    History both = train(1, "ACROSS=true", "DOWN=true");

    assertClose("unchanged", one.last("meanY"), DOWN, 1e-6);
    assertClose("mirrored exactly", one.last("squareX"), RIGHT * RIGHT, 1e-6);
    assertNear(one.last("meanX"), 0, RIGHT);
    assertNear(both.last("meanY"), 0, DOWN);
    assertNear(both.last("product"), 0, RIGHT * DOWN);
  }

  @Test
  void aRotationKeepsTheRadiusAndIsMeasuredInFullTurns() {
    History history = train(1, "TURN=0.25");

    assertClose(
        "radius",
        history.last("squareX") + history.last("squareY"),
        RIGHT * RIGHT + DOWN * DOWN,
        1e-4);
    assertNear(history.last("meanX"), RIGHT * 2 / Math.PI, 2);
  }

  @Test
  void aZoomSharesOneFactorBetweenTheAxes() {
    History history = train(1, "ZOOM=0.5");

    assertClose(
        "one factor", history.last("product"), history.last("squareX") * DOWN / RIGHT, 1e-4);
    assertNear(
        history.last("squareX") - Math.pow(history.last("meanX"), 2),
        RIGHT * RIGHT * 0.25 / 3,
        1.2);
  }

  @Test
  void aShiftIsAShareOfEachAxisAndIsOffOutsideTraining() {
    History history = train(1, "SHIFT=0.2");

    assertNear(
        history.last("squareX") - Math.pow(history.last("meanX"), 2),
        Math.pow(0.2 * WIDTH, 2) / 3,
        20);
    assertNear(
        history.last("squareY") - Math.pow(history.last("meanY"), 2),
        Math.pow(0.2 * HEIGHT, 2) / 3,
        5.3);
    assertThat(history.last("loss")).isPositive();
    assertThat(history.last("val_loss")).isZero();
  }

  @Test
  void theDrawsDoNotDependOnTheReplicas() {
    String[] all = {"ACROSS=true", "DOWN=true", "TURN=0.5", "ZOOM=0.5", "SHIFT=0.9"};

    assertClose("product", train(3, all).last("product"), train(1, all).last("product"), 1e-5);
  }

  /** Allows four standard errors of a mean of values with the given deviation. */
  private static void assertNear(double actual, double expected, double deviation) {
    double allowed = 4 * deviation / Math.sqrt(IMAGES * 0.9);
    assertThat(actual).isBetween(expected - allowed, expected + allowed);
  }

  private static History train(int replicas, String... settings) {
    Path run = Scratch.folder().resolve("run");
    COMPILED
        .trainer("Moved")
        .run(
            "train",
            "--data",
            DATA,
            "--out",
            run,
            "--validation-split",
            0.1,
            "--replicas",
            replicas,
            Stream.of(settings).map(each -> "--set=" + each).toList())
        .orFail();
    return History.read(run);
  }

  private static Path data() {
    int size = HEIGHT * WIDTH * 2;
    int watched = ((HEIGHT / 2 + DOWN) * WIDTH + WIDTH / 2 + RIGHT) * 2;
    int[] shape = {IMAGES, HEIGHT, WIDTH, 2};
    return Numpy.writeNpz(
        Scratch.folder().resolve("data.npz"),
        Map.of(
            "image", Floats.of(i -> offset(i % size), shape),
            "watchX", Floats.of(i -> i % size == watched ? 1 : 0, shape),
            "watchY", Floats.of(i -> i % size == watched + 1 ? 1 : 0, shape)));
  }

  private static int offset(int element) {
    return element % 2 == 0 ? element / 2 % WIDTH - WIDTH / 2 : element / 2 / WIDTH - HEIGHT / 2;
  }
}
