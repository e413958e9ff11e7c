package dev.lockstep.tests.language;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.processor.internal.diagnostics.Tag;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Floats;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Numpy;
import dev.lockstep.tests.harness.Scratch;
import dev.lockstep.tests.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Each mistake is one error at its line, and each look-alike compiles and trains. */
class MistakesTest {
  private static final List<Case> MISTAKES =
      Case.all().stream().filter(each -> !each.isLegal()).toList();
  private static final List<Case> LOOK_ALIKES = Case.all().stream().filter(Case::isLegal).toList();

  @TestFactory
  Stream<DynamicTest> everyMistakeIsReportedInOneCompileOnEveryJdk() {
    return Jdk.installed().stream()
        .flatMap(
            jdk -> {
              Compilation compiled =
                  new Javac().on(jdk).options("-encoding", "UTF-8").run(Case.sources(MISTAKES));
              assertThat(
                      compiled.errors().stream()
                          .filter(problem -> !problem.folder().startsWith("case")))
                  .isEmpty();
              return MISTAKES.stream()
                  .map(each -> dynamicTest(jdk + ", " + each, () -> each.assertErrorsIn(compiled)));
            });
  }

  @TestFactory
  Stream<DynamicTest> everyLookAlikeTrains() {
    Compilation compiled =
        new Javac()
            .options("-Xlint:all,-auxiliaryclass,-path,-processing")
            .run(Case.sources(LOOK_ALIKES))
            .orFail();
    Random random = new Random(1);
    Path data =
        Numpy.writeNpz(
            Scratch.folder().resolve("data.npz"),
            Map.of("x", Floats.gaussian(random, 12, 4), "y", Floats.of(i -> i % 3, 12)));
    return LOOK_ALIKES.stream()
        .map(
            each ->
                dynamicTest(
                    each.title(),
                    () -> {
                      Path run = Scratch.folder().resolve("run");
                      compiled
                          .trainer(each.packageName() + ".Net")
                          .run(
                              "train", "--data", data, "--out", run, "--epochs", 2, "--replicas", 2)
                          .orFail();
                      History history = History.read(run);
                      assertThat(history.last("loss"))
                          .as(each.title())
                          .isFinite()
                          .isNotEqualTo(history.first("loss"));
                    }));
  }

  @Test
  void lookAlikesCompileOnTheOtherJdks() {
    List<Jdk> others = Jdk.installed().stream().filter(jdk -> !jdk.equals(Jdk.current())).toList();
    Tools.require(!others.isEmpty(), "no other JDK is installed beside this one");
    for (Jdk jdk : others) {
      assertThat(new Javac().on(jdk).run(Case.sources(LOOK_ALIKES)).problems()).isEmpty();
    }
  }

  @Test
  void everyTagHasMistakesAndALookAlike() {
    Set<String> tags =
        MISTAKES.stream()
            .flatMap(each -> each.expected().stream())
            .map(Case.Expected::tag)
            .collect(toSet());
    for (Tag tag : Tag.values()) {
      assertThat(tags).contains(tag.label());
      assertThat(LOOK_ALIKES).anyMatch(each -> each.title().startsWith(tag.label()));
    }
  }
}
