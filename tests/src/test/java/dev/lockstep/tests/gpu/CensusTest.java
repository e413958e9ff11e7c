package dev.lockstep.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.gpu.standin.StandIn;
import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No sample's step does much more on a GPU than the manual says. */
@OnStandIn
class CensusTest {
  private static final Pattern ROW = Pattern.compile("(?m)^\\| `(\\w+)` \\| `(--.+)` (\\|.+)$");
  private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?");

  static Stream<Arguments> theManualsCountsHold() {
    return ROW.matcher(Checkout.text("docs/gpu.md"))
        .results()
        .map(row -> Arguments.of(row.group(1), row.group(2), row.group(3)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void theManualsCountsHold(String model, String options, String stated) {
    StandIn.configure("devices=2 multiprocessors=132");

    String out =
        Samples.COMPILED
            .trainer(model)
            .run("doctor", "--no-checks", List.of(options.split(" ")))
            .orFail()
            .out();

    String counted = out.substring(out.indexOf("A step on each GPU"));
    assertThat(numbers(counted))
        .as(counted)
        .zipSatisfy(
            numbers(stated), (count, said) -> assertThat(count).isBetween(said / 2, said * 1.1));
  }

  private static List<Double> numbers(String text) {
    return NUMBER.matcher(text).results().map(number -> Double.valueOf(number.group())).toList();
  }

  private static final class Samples {
    static final Compilation COMPILED =
        new Javac().against(Checkout.sampleResources()).run(Checkout.sources("samples")).orFail();
  }
}
