package dev.lockstep.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Doing what a compile error says ends it. In {@code remedies.txt}, {@code «before→after»} is the
 * edit that the marked error asks for.
 */
class RemediesTest {
  private static final String EDIT = "«([^→]*)→([^»]*)»";

  @Test
  void eachRemedyEndsItsError() {
    List<Case> wrong = cases("$1");
    Compilation compiled = new Javac().options("-proc:only").run(Case.sources(wrong));

    assertThat(wrong).hasSizeGreaterThan(20).noneMatch(Case::isLegal);
    wrong.forEach(each -> each.assertErrorsIn(compiled));
    assertThat(new Javac().options("-proc:only").run(Case.sources(cases("$2"))).errors()).isEmpty();
  }

  private static List<Case> cases(String side) {
    String[] texts =
        Checkout.text("tests/src/test/resources/remedies.txt")
            .replaceAll(EDIT, side)
            .split("(?m)^--- ", -1);
    return IntStream.range(1, texts.length).mapToObj(i -> Case.of(texts[i], "remedy" + i)).toList();
  }
}
