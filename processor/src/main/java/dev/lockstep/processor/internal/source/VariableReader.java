package dev.lockstep.processor.internal.source;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.NewClassTree;
import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Mistake;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Reads names: locals, a model's own fields, blocks' fields, and constants. */
final class VariableReader {
  private final Site site;
  private final ExpressionReader expressions;

  VariableReader(Site site, ExpressionReader expressions) {
    this.site = site;
    this.expressions = expressions;
  }

  Typed read(ExpressionTree tree) {
    Optional<Typed> local = site.local(tree);
    if (local.isPresent()) {
      return local.get();
    } else if (tree instanceof MemberSelectTree select
        && !isTypeOrPackage(site, select.getExpression())) {
      return member(select);
    } else if (isThis(tree) || tree.toString().endsWith(".class")) {
      return site.reject(tree, Message.CONSTRUCT, Site.quote(tree));
    }
    return site.names
        .field(tree)
        .map(field -> field(tree, field))
        .orElseGet(() -> unresolved(tree));
  }

  Typed element(ArrayAccessTree tree) {
    Typed array = expressions.read(tree.getExpression());
    if (!(array.type() instanceof ArrayType type)) {
      return array.isRejected() ? site.rejected(tree) : site.invalid(tree);
    }
    Typed index = expressions.read(tree.getIndex(), site.type(TypeKind.INT));
    return new Typed(
        new Expr.Index(array.expr(), index.expr(), site.place(tree)), type.getComponentType());
  }

  /** Whether a qualifier names no value. Java prefers a variable to a class of the same name. */
  static boolean isTypeOrPackage(Site site, ExpressionTree tree) {
    boolean name =
        tree instanceof IdentifierTree
            || (tree instanceof MemberSelectTree select
                && isTypeOrPackage(site, select.getExpression()));
    return name && !isThis(tree) && site.local(tree).isEmpty() && site.names.field(tree).isEmpty();
  }

  static boolean isThis(ExpressionTree tree) {
    String name =
        tree instanceof MemberSelectTree select
            ? select.getIdentifier().toString()
            : tree instanceof IdentifierTree simple ? simple.getName().toString() : "";
    return name.equals("this") || name.equals("super");
  }

  /** A name that is a typo, or belongs to a class that is yet to be generated, like the trainer. */
  private Typed unresolved(ExpressionTree tree) {
    site.sources.missed();
    return site.reject(tree, Message.READS_STATE, Site.quote(tree));
  }

  private Typed member(MemberSelectTree tree) {
    ExpressionTree qualifier = Site.unwrap(tree.getExpression());
    if (isThis(qualifier)) {
      return fieldOf(Vocabulary.owner(site.member).asType(), tree)
          .map(field -> field(tree, field))
          .orElseGet(() -> site.invalid(tree));
    }
    // What is reached through a foreign object is judged by the field, not by the way there.
    Optional<VariableElement> foreign = foreignType(qualifier).flatMap(type -> fieldOf(type, tree));
    if (foreign.isPresent()) {
      return field(tree, foreign.get());
    }
    Typed target = expressions.read(qualifier);
    if (target.isRejected()) {
      return site.rejected(tree);
    } else if (target.type() instanceof ArrayType) {
      return new Typed(new Expr.Length(target.expr()), site.type(TypeKind.INT));
    }
    return fieldOf(target.type(), tree)
        .map(field -> memberOf(target, tree, field))
        .orElseGet(() -> site.invalid(tree));
  }

  private Typed memberOf(Typed target, MemberSelectTree tree, VariableElement field) {
    if (!Vocabulary.isInScope(field)) {
      boolean ofBlock =
          Vocabulary.isScope(target.type()) && site.sources.constants.isSymbolic(field);
      return ofBlock
          ? new Typed(
              new Expr.Member(target.expr(), field.getSimpleName().toString()), field.asType())
          : field(tree, field);
    }
    site.javac.bind(tree, field);
    return Vocabulary.isMirrored(field.asType())
        ? new Typed(
            new Expr.Member(target.expr(), field.getSimpleName().toString()), field.asType())
        : site.rejected(tree);
  }

  /** The type of {@code new Helper()}, or of a static field. */
  private Optional<TypeMirror> foreignType(ExpressionTree tree) {
    if (tree instanceof NewClassTree creation) {
      return site.names
          .type(creation.getIdentifier())
          .filter(type -> !Vocabulary.isScope(type))
          .map(Element::asType);
    }
    return site.local(tree).isPresent()
        ? Optional.empty()
        : site.names
            .field(tree)
            .filter(field -> !site.isOwn(field) && !Vocabulary.isScope(field.asType()))
            .map(Element::asType);
  }

  private Optional<VariableElement> fieldOf(TypeMirror type, MemberSelectTree tree) {
    return type instanceof DeclaredType declared
        ? ElementFilter.fieldsIn(
                site.names.membersOf(
                    declared.asElement(), tree.getIdentifier(), ElementKind::isField))
            .stream()
            .findFirst()
        : Optional.empty();
  }

  private Typed field(ExpressionTree tree, VariableElement field) {
    site.javac.bind(tree, field);
    if (site.isOwn(field)) {
      return ownField(tree, field);
    } else if (field.getKind() == ElementKind.ENUM_CONSTANT) {
      return new Typed(new Expr.Text(field.getSimpleName().toString()), field.asType());
    } else if (site.sources.isReportedWhereDeclared(field)) {
      return site.rejected(tree);
    } else if (Vocabulary.isMirrored(field.asType())) {
      return site.reject(
          tree, Message.FOREIGN_TENSOR, Vocabulary.display(site.member), Vocabulary.display(field));
    }
    Object value = field.getConstantValue();
    return value == null || !Vocabulary.isStatic(field)
        ? site.reject(tree, Message.READS_STATE, Vocabulary.display(field))
        : constant(tree, field, value);
  }

  private Typed constant(ExpressionTree tree, VariableElement field, Object value) {
    try {
      site.sources.constants.requireKnown(field);
    } catch (Mistake mistake) {
      site.javac.problems.add(mistake.problem(site.place(tree)));
      return site.rejected(tree);
    }
    Expr symbol =
        new Expr.Symbol(
            Vocabulary.owner(field).toString(), field.getSimpleName().toString(), site.place(tree));
    return new Typed(
        site.sources.constants.isSymbolic(field) ? symbol : Expr.literal(value), field.asType());
  }

  private Typed ownField(ExpressionTree tree, VariableElement field) {
    List<? extends Element> order = Vocabulary.owner(field).getEnclosedElements();
    if (order.indexOf(field) >= order.indexOf(site.member)) {
      // javac itself refuses the simple name.
      return tree instanceof IdentifierTree
          ? site.rejected(tree)
          : site.reject(
              tree, Message.FORWARD_REFERENCE, site.member.getSimpleName(), field.getSimpleName());
    }
    Expr reference = new Expr.OwnField(field.getSimpleName().toString());
    return new Typed(
        reference, Vocabulary.isMirrored(field.asType()) ? field.asType() : site.unknownType());
  }
}
