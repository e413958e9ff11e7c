package dev.lockstep.processor.internal.cuda;

import java.util.Locale;

/** Lines of C++, indented by their braces. */
final class Code {
  private final StringBuilder text = new StringBuilder();
  private int depth;

  void line(String format, Object... arguments) {
    String line = String.format(Locale.ROOT, format, arguments);
    depth -= line.startsWith("}") ? 1 : 0;
    text.append("  ".repeat(depth)).append(line).append('\n');
    depth += line.endsWith("{") ? 1 : 0;
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
