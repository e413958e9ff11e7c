package dev.lockstep.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One case from {@code resources/language}, in a package of its own.
 *
 * <p>{@code --- title} starts a case, and {@code +++ name} another file in a subpackage. A line
 * that must be an error ends in {@code // error tag} or {@code // error tag: part of the message}.
 * {@code <model>}, {@code <in>} and {@code <head>} stand for the parts of a small classifier.
 */
record Case(String title, String packageName, List<String> files) {
  private static final Pattern MARK = Pattern.compile("// error ([a-z-]+)(?:: (.*))?$");
  private static final Map<String, String> SHORTHAND =
      Map.of(
          "<model>", "@Mirrored @Adam abstract class Net",
          "<in>", "@Input(shape = 4) Tensor x;",
          "<head>",
              "@Dense(units = 3, activation = SOFTMAX) Tensor p; @Label Tensor y;"
                  + " @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);"
                  + " Metric accuracy = accuracy(y, p);");
  private static final String IMPORTS =
      "import static dev.lockstep.Activation.*; import static dev.lockstep.Ops.*;"
          + " import static dev.lockstep.Padding.*; import dev.lockstep.*;"
          + " import dev.lockstep.runtime.*; import java.nio.file.Path; ";

  /** An error that a line asks for. The tag of javac's own errors is {@code javac}. */
  record Expected(String where, String tag, String words) {}

  static List<Case> all() {
    List<Case> cases = new ArrayList<>();
    try (Stream<Path> files = Files.list(Checkout.path("tests/src/test/resources/language"))) {
      for (Path file : files.sorted().toList()) {
        String topic = file.getFileName().toString().replace(".txt", "");
        for (String text : Files.readString(file).split("(?m)^--- ", -1)) {
          if (!text.isEmpty()) {
            cases.add(of(topic + ": " + text, "case" + cases.size()));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return cases;
  }

  /** Takes a title on the first line, and the code below it. */
  static Case of(String text, String packageName) {
    String code = text.substring(text.indexOf('\n')).replace("<package>", packageName);
    for (var shorthand : SHORTHAND.entrySet()) {
      code = code.replace(shorthand.getKey(), shorthand.getValue());
    }
    List<String> files = new ArrayList<>();
    for (String part : code.split("(?m)^\\+\\+\\+ ", -1)) {
      String child = part.substring(0, part.indexOf('\n'));
      String home = child.isEmpty() ? packageName : packageName + "." + child;
      files.add("package " + home + "; " + IMPORTS + part.substring(child.length()));
    }
    return new Case(text.substring(0, text.indexOf('\n')), packageName, files);
  }

  static List<String> sources(List<Case> cases) {
    return cases.stream().flatMap(each -> each.files.stream()).toList();
  }

  boolean isLegal() {
    return expected().isEmpty();
  }

  List<Expected> expected() {
    List<Expected> expected = new ArrayList<>();
    for (String file : files) {
      String home = file.substring("package ".length(), file.indexOf(';'));
      List<String> lines = file.lines().toList();
      for (int line = 0; line < lines.size(); line++) {
        Matcher mark = MARK.matcher(lines.get(line));
        if (mark.find()) {
          expected.add(
              new Expected(
                  home + ":" + (line + 1), mark.group(1), Objects.toString(mark.group(2), "")));
        }
      }
    }
    return expected;
  }

  /** Asserts that the marked lines, and no others, have their errors. */
  void assertErrorsIn(Compilation compilation) {
    List<Problem> errors =
        compilation.errors().stream()
            .filter(error -> (error.folder() + ".").startsWith(packageName + "."))
            .toList();
    assertThat(
            errors.stream()
                .map(error -> where(error) + " " + (error.tag().isEmpty() ? "javac" : error.tag())))
        .as("%s gave %s", title, errors)
        .containsExactlyInAnyOrderElementsOf(
            expected().stream().map(each -> each.where + " " + each.tag).toList());
    for (Expected each : expected()) {
      Problem error =
          errors.stream()
              .filter(found -> where(found).equals(each.where))
              .findFirst()
              .orElseThrow();
      assertThat(error.message()).as(title).contains(each.words).doesNotContain("Lockstep failed");
    }
  }

  private static String where(Problem error) {
    return error.folder() + ":" + error.line();
  }

  @Override
  public String toString() {
    return title;
  }
}
