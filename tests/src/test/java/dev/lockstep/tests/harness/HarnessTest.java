package dev.lockstep.tests.harness;

import static dev.lockstep.tests.harness.Closeness.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every other test trusts the harness, so it must be able to fail. */
class HarnessTest {
  @ParameterizedTest
  @MethodSource("dev.lockstep.tests.harness.Jdk#installed")
  void anErrorKeepsTheLineAsWritten(Jdk jdk) {
    Compilation compiled =
        new Javac()
            .on(jdk)
            .run(
                """
                class Broken {
                  int count = "one";
                }
                """);

    assertThat(compiled.errors())
        .extracting(Problem::file, Problem::line, Problem::code, Problem::tag)
        .containsExactly(tuple("Broken.java", 2, "int count = \"one\";", ""));
    assertThatThrownBy(compiled::orFail).hasMessageContaining("Broken.java:2");
  }

  @Test
  void compilesAgainstAJar() {
    Path jar =
        Javac.compile("package a; public class A { public static int six() { return 6; } }")
            .orFail()
            .jar();
    Compilation user =
        new Javac()
            .against(jar)
            .run("class B { static int times(int n) { return n * a.A.six(); } }")
            .orFail();

    assertThat(user.<Integer>call("B", "times", 7)).isEqualTo(42);
  }

  @Test
  void arraysSurviveTheirFiles(@TempDir Path folder) {
    var arrays = Map.of("x", Floats.gaussian(new Random(1), 3, 2), "y", Floats.of(i -> i, 3));

    assertThat(Numpy.readNpz(Numpy.writeNpz(folder.resolve("a.npz"), arrays))).isEqualTo(arrays);
    assertThat(Safetensors.read(Safetensors.write(folder.resolve("a"), arrays))).isEqualTo(arrays);
  }

  @ParameterizedTest
  @CsvSource({"NaN, 1", "1, NaN", "NaN, NaN", "1, Infinity", "Infinity, Infinity", "0, 2e-4"})
  void theseAreNotClose(double actual, double expected) {
    assertThatThrownBy(() -> assertClose("x", actual, expected, 1e-4))
        .isInstanceOf(AssertionError.class);
  }
}
