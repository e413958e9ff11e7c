package dev.lockstep.processor.internal.description;

import dev.lockstep.processor.internal.diagnostics.Place;
import java.util.List;

/** A statement of a {@code @Replica} method. */
public sealed interface Statement {

  record Evaluate(Expr expression) implements Statement {}

  record Sequence(List<Statement> statements) implements Statement {}

  record If(Expr condition, Statement then, Statement otherwise, Header header)
      implements Statement {}

  /** A {@code for}, {@code while} or {@code do} loop; the last tests only after its body. */
  record Loop(
      List<String> labels,
      Expr condition,
      boolean testsFirst,
      Statement body,
      Statement update,
      Header header)
      implements Statement {}

  /** A loop over an array, whose body finds each element in a local variable. */
  record ForEach(List<String> labels, String variable, Expr array, Statement body, Header header)
      implements Statement {}

  record Switch(Expr selector, List<Case> cases, Header header) implements Statement {}

  record Labeled(String label, Statement body) implements Statement {}

  /** Leaves for the statement with the label, or for the nearest if the label is empty. */
  record Jump(Exit exit, String label, Expr value) implements Statement {}

  /** Something that is already an error. */
  record Rejected() implements Statement {}

  /** One arm of a switch, which falls through to the next. The default arm has no values. */
  record Case(List<Expr> values, Statement body) {}

  /** Where a branch's condition is, and where the whole statement is. */
  record Header(Place condition, Place statement) {}

  /** The ways to leave a statement early. */
  enum Exit {
    BREAK,
    CONTINUE,
    YIELD,
    RETURN
  }
}
