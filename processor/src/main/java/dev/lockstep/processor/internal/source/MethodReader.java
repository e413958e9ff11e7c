package dev.lockstep.processor.internal.source;

import dev.lockstep.processor.internal.description.Description;
import dev.lockstep.processor.internal.description.Statement;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Mistake;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Reads a {@code @Replica} method. */
final class MethodReader {
  private MethodReader() {}

  static Description.Method read(Sources sources, ExecutableElement method) {
    Site site = new Site(sources, method);
    List<String> parameters =
        method.getParameters().stream().map(each -> each.getSimpleName().toString()).toList();
    Optional<Mistake> flaw = flaw(method);
    flaw.ifPresent(mistake -> site.javac.problems.add(mistake.problem(site.javac.place(method))));
    Statement body =
        flaw.isPresent() ? new Statement.Rejected() : site.scoped(() -> body(site, method));
    return new Description.Method(site.javac.signature(method), parameters, body);
  }

  /** What is wrong with a method's declaration, if anything. */
  static Optional<Mistake> flaw(ExecutableElement method) {
    if (!Vocabulary.isStatic(method) || method.getModifiers().contains(Modifier.NATIVE)) {
      return Optional.of(new Mistake(Message.REPLICA_NOT_STATIC, Vocabulary.display(method)));
    }
    return Stream.concat(
            method.getParameters().stream().map(Element::asType), Stream.of(method.getReturnType()))
        .filter(type -> type.getKind() != TypeKind.VOID && !Site.allows(type))
        .findFirst()
        .map(type -> new Mistake(Message.VALUE_TYPE, type));
  }

  private static Statement body(Site site, ExecutableElement method) {
    method
        .getParameters()
        .forEach(parameter -> site.declare(parameter.getSimpleName(), parameter.asType()));
    ExpressionReader expressions = new ExpressionReader(site);
    TypeMirror returned = method.getReturnType();
    return new StatementReader(
            site,
            expressions,
            value ->
                (returned.getKind() == TypeKind.VOID
                        ? site.invalid(value)
                        : expressions.read(value, returned))
                    .expr())
        .read(site.javac.trees.getTree(method).getBody());
  }
}
