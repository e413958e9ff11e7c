package dev.lockstep.processor.internal.checks;

import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.description.Field;
import dev.lockstep.processor.internal.description.Note;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Suggestions;
import dev.lockstep.processor.internal.elaboration.Declared;
import dev.lockstep.processor.internal.elaboration.Elaboration;
import java.util.List;
import java.util.stream.Stream;

/** A callback watches a value that the model logs. */
final class MonitorCheck implements Check {
  @Override
  public void check(Elaboration run) {
    List<String> names =
        Stream.concat(
                Stream.of("loss"), LoggedNamesCheck.logged(run).stream().map(Declared::loggedName))
            .flatMap(name -> Stream.of(name, "val_" + name))
            .toList();
    for (Note note : run.description().readable() ? run.description().notes() : List.<Note>of()) {
      Note.Attribute monitor = note.attributes().get("monitor");
      if (monitor != null
          && monitor.value() instanceof Expr.Text text
          && !names.contains(text.value())
          && !mayBeHidden(run, text.value())) {
        run.report(
            Message.UNKNOWN_MONITOR,
            monitor.place(),
            note.name(),
            text.value(),
            run.description().simpleName(),
            Suggestions.instead(text.value(), names));
      }
    }
  }

  /** Whether the name may belong to a field that another mistake has kept out of sight. */
  private static boolean mayBeHidden(Elaboration run, String name) {
    String field = name.replaceFirst("^val_", "");
    return run.fields().stream()
        .anyMatch(
            declared ->
                declared.hidesFields()
                    ? field.startsWith(declared.path() + ".")
                    : declared.field().form() instanceof Field.Rejected
                        && field.equals(declared.path()));
  }
}
