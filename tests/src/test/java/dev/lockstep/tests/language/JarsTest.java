package dev.lockstep.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Safetensors;
import dev.lockstep.tests.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Blocks, replica methods and hyperparameters behave in a jar as they do in source. */
class JarsTest {
  private static final Case LIBRARY =
      Case.of(
          """
          library
          public class Lib {
            public static class Sizes { public static final int WIDE = 2 * FEATURES; }

            @Block public abstract static class Leaf {
              @Hyper private static final int UNITS = 1;
              @Input Tensor in;
              @Dense(units = UNITS, activation = TANH, bias = false) Tensor dense;
              @BatchNorm public Tensor out;
            }

            @Block public abstract static class Encoder {
              @Hyper public static final int LATENT = 2;
              @Hyper static final double DROP = 0.25;
              @Hyper static final boolean FIXED = false;
              public static final int HIDDEN = 3 * LATENT / 2;
              @Input Tensor in;
              @Frozen(FIXED) @Use(@Arg(name = "UNITS", value = HIDDEN)) Leaf leaf;
              @Dropout(DROP) private Tensor dropped;
              @Dense(units = LATENT, l2 = 1e-3) public Tensor mean;
              @Output public Tensor z = noisy(mean);
            }

            @Block public abstract static class Grid { @Input Tensor in; @Reshape({3, 3}) Tensor out; }

            @Replica public static Tensor noisy(Tensor t) { return t.plus(normalLike(t).times(0.1)); }

            @Replica public static Tensor repeat(Tensor t, int times) {
              for (int i = 0; i < times; i++) { t = t.abs(); }
              return t;
            }
          }
          """,
          "lib");

  private static final Case MODEL =
      Case.of(
          """
          model
          @Mirrored @Adam public abstract class Net {
            @Hyper public static final int SIZE = 2;
            @Input(shape = FEATURES) Tensor x;
            @Use(@Arg(name = "LATENT", value = SIZE + 1)) lib.Lib.Encoder first;
            @Use lib.Lib.Encoder second = on(x);
            @Dense(units = lib.Lib.Sizes.WIDE) public Tensor wide = on(concat(first.z, lib.Lib.repeat(second.z, 2)));
          <head> }
          """,
          "app");

  private static final Path DATA =
      Numpy.writeNpz(
          Scratch.folder().resolve("data.npz"),
          Map.of("x", Floats.gaussian(new Random(1), 20, 5), "y", Floats.of(i -> i % 3, 20)));

  private static Path jar;
  private static Compilation fromJar;

  @BeforeAll
  static void compile() {
    jar = new Javac().run(LIBRARY.files()).orFail().jar();
    fromJar = new Javac().against(jar).run(MODEL.files()).orFail();
  }

  @Test
  void aBlockFromAJarGivesTheSameBitsAsInSource() {
    Compilation fromSource = new Javac().run(Case.sources(List.of(LIBRARY, MODEL))).orFail();

    assertThat(fromJar.generatedSource("app.NetReplica"))
        .isEqualTo(fromSource.generatedSource("app.NetReplica"));
    assertThat(train(fromJar, "SIZE=3")).isEqualTo(train(fromSource, "SIZE=3"));
  }

  @Test
  void hyperparametersStaySymbolicAcrossTheJar() {
    Map<String, Floats> weights = train(fromJar, "SIZE=6", "second.LATENT=4");

    assertThat(weights.get("first.leaf.dense.kernel").shape()).containsExactly(5, 10);
    assertThat(weights.get("second.mean.kernel").shape()).containsExactly(6, 4);
    assertThat(weights.get("wide.kernel").shape()).containsExactly(11, 10);
  }

  @Test
  void aHyperparameterFreezesOneUseOfABlock() {
    Map<String, Floats> weights = train(fromJar, "first.FIXED=true");

    assertThat(weights.get("first.leaf.out.gamma").values()).containsOnly(1);
    assertThat(weights.get("first.leaf.out.moving_mean").values()).containsOnly(0);
    assertThat(weights.get("second.leaf.out.gamma").values()).doesNotContain(1);
    assertThat(weights.get("second.leaf.out.moving_mean").values()).doesNotContain(0);
  }

  @Test
  void aBadValueAtRunTimeIsRefusedBeforeTheFirstStep() {
    Outcome outcome =
        fromJar
            .trainer("app.Net")
            .run(
                "train",
                "--data",
                DATA,
                "--out",
                Scratch.folder().resolve("run"),
                "--set",
                "second.DROP=1.5");

    assertThat(outcome.exitCode()).isEqualTo(2);
    assertThat(outcome.err()).contains("@Dropout second.dropped is 1.5", "second.DROP");
  }

  @Test
  void mistakesWithAJarAreShownInTheSourceThatUsesIt() {
    assertErrors(
        new Javac().against(fromJar),
        """
        <model> { <in>
          @Hyper static final int DEPTH = 2;
          @Use lib.Lib.Grid grid; // error shape: grid.out cannot turn grid.in (4) into (3, 3)
          Tensor z = lib.Lib.repeat(x, DEPTH); // error divergent-branch: (at Lib.java:
          @Use(@Arg(name = "LATEN", value = 1)) lib.Lib.Encoder encoder; // error unknown-name: "LATENT"
          @Use app.Net whole; // error nested-scope
        <head> }
        """);
  }

  @Test
  void aModuleWithoutAnnotationsIsCheckedToo() {
    assertErrors(
        new Javac().against(fromJar),
        """
        class Main {
          int size = app.Net.SIZE; // error hyper-read
          int hidden = lib.Lib.Encoder.HIDDEN; // error hyper-read
          int wide = lib.Lib.Sizes.WIDE; // error hyper-read
          Object read(app.Net net) { return net.wide; } // error replica-escape
          java.util.function.UnaryOperator<Tensor> noisy = lib.Lib::noisy; // error replica-escape
          Object legal = app.NetTrainer.SIZE;
        }
        """);
  }

  @Test
  void aJarOfANewerFormatOrOfNoneIsRefused() {
    String block = "@Block public abstract class Part { @Input Tensor in; @Flatten Tensor out; }";
    String model = "<model> { <in> @Use demo.Part part; <head> } // error unsupported: ";
    String carrier =
        Javac.compile(block)
            .orFail()
            .generatedSource("Part_Lockstep")
            .replaceFirst("FORMAT = \\d+", "FORMAT = 999");

    assertErrors(
        new Javac().against(new Javac().options("-proc:none").run(block, carrier).orFail().jar()),
        model + "format 999");
    assertErrors(
        new Javac().against(new Javac().options("-proc:none").run(block).orFail().jar()),
        model + "does not carry its graph");
  }

  private static void assertErrors(Javac javac, String code) {
    Case expectation = Case.of("user\n" + code, "user");
    expectation.assertErrorsIn(javac.run(expectation.files()));
  }

  private static Map<String, Floats> train(Compilation compiled, String... settings) {
    Path run = Scratch.folder().resolve("run");
    compiled
        .trainer("app.Net")
        .run(
            "train",
            "--data",
            DATA,
            "--out",
            run,
            "--batch",
            7,
            "--epochs",
            2,
            Stream.of(settings).map(each -> "--set=" + each).toList())
        .orFail();
    return Safetensors.read(run);
  }
}
