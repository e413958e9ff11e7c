package dev.lockstep.tests.harness;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/**
 * One of the compiler's diagnostics.
 *
 * @param folder the file's package; empty if there is none
 * @param file the file's name, such as {@code Digits.java}; empty if there is none
 * @param line counted from 1; -1 if there is none
 * @param code the text of that line, stripped
 * @param message all of it, the tag included
 */
public record Problem(
    Diagnostic.Kind kind, String folder, String file, int line, String code, String message)
    implements Serializable {
  private static final Pattern TAG = Pattern.compile("\\[lockstep:([a-z-]+)]");

  static Problem of(Diagnostic<? extends JavaFileObject> diagnostic) {
    JavaFileObject source = diagnostic.getSource();
    int line = (int) diagnostic.getLineNumber();
    return new Problem(
        diagnostic.getKind(),
        source == null ? "" : packageOf(source),
        source == null ? "" : Path.of(source.getName()).getFileName().toString(),
        line,
        source == null || line < 1 ? "" : lineOf(source, line),
        diagnostic.getMessage(Locale.ROOT));
  }

  /** The {@code shape} of {@code [lockstep:shape]}; empty for javac's own diagnostics. */
  public String tag() {
    Matcher tag = TAG.matcher(message);
    return tag.lookingAt() ? tag.group(1) : "";
  }

  @Override
  public String toString() {
    return "%s:%d: %s: %s%n    %s".formatted(file, line, kind, message, code);
  }

  private static String packageOf(JavaFileObject source) {
    String folder =
        Path.of(source.getName()).getParent().toString().replace(java.io.File.separatorChar, '.');
    return folder.replaceFirst("^.*\\.(src|generated)(\\.|$)", "");
  }

  private static String lineOf(JavaFileObject source, int line) {
    try {
      String text = source.getCharContent(true).toString().replace(SourceFile.PREAMBLE, "");
      return text.lines().skip(line - 1).findFirst().orElse("").strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
