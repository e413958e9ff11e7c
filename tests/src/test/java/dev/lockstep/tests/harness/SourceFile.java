package dev.lockstep.tests.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.regex.Pattern;

/** A source text, and the path that its package and its type give it. */
record SourceFile(String path, String text) {
  static final String DEFAULT_PACKAGE = "demo";

  /** Ends with no line break, so that line numbers stay as written. */
  static final String PREAMBLE =
      "package demo; import static dev.lockstep.Activation.*; import static dev.lockstep.Ops.*;"
          + " import static dev.lockstep.Padding.*; import dev.lockstep.*;"
          + " import dev.lockstep.runtime.*; import java.nio.file.Path; ";

  private static final String TYPE =
      "(?:class|interface|enum|record)\\s+([\\p{L}_$][\\p{L}\\d_$]*)";
  private static final Pattern PACKAGE = Pattern.compile("(?m)^\\s*package\\s+([^\\s;]+)\\s*;");
  private static final Pattern PUBLIC_TYPE =
      Pattern.compile("(?m)^(?:\\S.*)?\\bpublic\\s+(?:abstract\\s+|final\\s+)?" + TYPE);
  private static final Pattern ANY_TYPE = Pattern.compile("\\b" + TYPE);
  private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|//[^\\n]*");

  /** A source that starts with {@code //default-package} stays in no package. */
  static SourceFile of(String source) {
    String code = COMMENT.matcher(source).replaceAll("");
    String file =
        find(PUBLIC_TYPE, code).or(() -> find(ANY_TYPE, code)).orElse("package-info") + ".java";
    if (source.startsWith("//default-package")) {
      return new SourceFile(file, source);
    }
    return find(PACKAGE, code)
        .map(name -> new SourceFile(name.replace('.', '/') + "/" + file, source))
        .orElseGet(() -> new SourceFile(DEFAULT_PACKAGE + "/" + file, PREAMBLE + source));
  }

  Path writeUnder(Path root) throws IOException {
    Path file = root.resolve(path);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
  }

  private static Optional<String> find(Pattern pattern, String code) {
    return pattern.matcher(code).results().findFirst().map(match -> match.group(1));
  }
}
