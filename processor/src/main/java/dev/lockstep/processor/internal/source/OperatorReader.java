package dev.lockstep.processor.internal.source;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.description.Primitive;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.graph.Operator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Reads operators and assignments, spelling out Java's numeric promotions. */
final class OperatorReader {
  private static final List<TypeKind> WIDEST_FIRST =
      List.of(TypeKind.BOOLEAN, TypeKind.DOUBLE, TypeKind.FLOAT, TypeKind.LONG);

  /** By the names of javac's kinds of tree, where those differ. */
  private static final Map<String, Operator> OPERATORS =
      Map.of(
          "MULTIPLY",
          Operator.TIMES,
          "LEFT_SHIFT",
          Operator.SHIFT_LEFT,
          "RIGHT_SHIFT",
          Operator.SHIFT_RIGHT,
          "UNSIGNED_RIGHT_SHIFT",
          Operator.UNSIGNED_SHIFT_RIGHT,
          "LESS_THAN",
          Operator.LESS,
          "LESS_THAN_EQUAL",
          Operator.AT_MOST,
          "GREATER_THAN",
          Operator.GREATER,
          "GREATER_THAN_EQUAL",
          Operator.AT_LEAST,
          "EQUAL_TO",
          Operator.EQUAL,
          "NOT_EQUAL_TO",
          Operator.NOT_EQUAL);

  private final Site site;
  private final ExpressionReader expressions;

  OperatorReader(Site site, ExpressionReader expressions) {
    this.site = site;
    this.expressions = expressions;
  }

  Typed read(ExpressionTree tree) {
    if (tree instanceof BinaryTree binary) {
      return binary(binary);
    } else if (tree instanceof UnaryTree unary) {
      return unary(unary);
    } else if (tree instanceof ConditionalExpressionTree conditional) {
      return conditional(conditional);
    } else if (tree instanceof AssignmentTree assignment) {
      return assign(
          tree,
          assignment.getVariable(),
          false,
          local -> expressions.read(assignment.getExpression(), local.type()));
    } else if (tree instanceof CompoundAssignmentTree update) {

      return assign(
          tree,
          update.getVariable(),
          false,
          local -> apply(tree, operatorOf(tree), local, expressions.read(update.getExpression())));
    } else if (tree instanceof InstanceOfTree test) {
      return expressions.read(test.getExpression()).isRejected()
          ? site.rejected(tree)
          : site.reject(tree, Message.DIVERGENT, Site.quote(tree));
    }
    return site.reject(tree, Message.CONSTRUCT, "a " + Site.kindOf(tree));
  }

  /** The type of a conditional or a switch whose arms have the given values. */
  private static Optional<TypeMirror> commonType(Site site, List<Typed> arms) {
    List<TypeMirror> types =
        arms.stream().map(Typed::type).filter(type -> type.getKind() != TypeKind.NULL).toList();
    if (types.isEmpty() || arms.stream().anyMatch(Typed::isRejected)) {
      return Optional.empty();
    } else if (types.stream().allMatch(type -> site.javac.types.isSameType(type, types.get(0)))) {
      return Optional.of(types.get(0));
    }
    return arms.stream().allMatch(Typed::isPrimitive)
        ? Optional.of(promoted(site, types))
        : Optional.empty();
  }

  /** Gives a conditional or a switch its type, converting whichever arm is taken. */
  static Typed unify(Site site, Tree tree, Expr choice, List<Typed> arms) {
    if (arms.stream().anyMatch(Typed::isRejected)) {
      return site.rejected(tree);
    }
    return commonType(site, arms)
        .map(
            type ->
                new Typed(
                    arms.stream().allMatch(arm -> arm.type().getKind() == type.getKind())
                            || !type.getKind().isPrimitive()
                        ? choice
                        : new Expr.Cast(Typed.primitive(type), choice, site.place(tree)),
                    type))
        .orElseGet(() -> site.invalid(tree));
  }

  private static Operator operatorOf(Tree tree) {
    String kind = tree.getKind().name().replace("_ASSIGNMENT", "");
    return Optional.ofNullable(OPERATORS.get(kind)).orElseGet(() -> Operator.valueOf(kind));
  }

  private static TypeMirror promoted(Site site, List<TypeMirror> operands) {
    return site.type(
        WIDEST_FIRST.stream()
            .filter(kind -> operands.stream().anyMatch(type -> type.getKind() == kind))
            .findFirst()
            .orElse(TypeKind.INT));
  }

  private Typed conditional(ConditionalExpressionTree tree) {
    Typed condition = expressions.read(tree.getCondition(), site.type(TypeKind.BOOLEAN));
    if (condition.isRejected()) {
      return site.rejected(tree);
    }
    Typed then = expressions.read(tree.getTrueExpression());
    Typed otherwise = expressions.read(tree.getFalseExpression());
    Expr choice =
        new Expr.Conditional(
            condition.expr(),
            then.expr(),
            otherwise.expr(),
            StatementReader.header(site, tree.getCondition(), tree));
    return unify(site, tree, choice, List.of(then, otherwise));
  }

  private Typed binary(BinaryTree tree) {
    Typed left = expressions.read(tree.getLeftOperand());
    Typed right = expressions.read(tree.getRightOperand());
    boolean and = tree.getKind() == Tree.Kind.CONDITIONAL_AND;
    if (!and && tree.getKind() != Tree.Kind.CONDITIONAL_OR) {
      return apply(tree, operatorOf(tree), left, right);
    } else if (left.isRejected() || right.isRejected()) {
      return site.rejected(tree);
    }
    Expr choice =
        new Expr.Conditional(
            left.expr(),
            and ? right.expr() : Expr.TRUE,
            and ? Expr.FALSE : right.expr(),
            StatementReader.header(site, tree.getLeftOperand(), tree));
    return new Typed(choice, site.type(TypeKind.BOOLEAN));
  }

  private Typed unary(UnaryTree tree) {
    ExpressionTree operand = tree.getExpression();
    return switch (tree.getKind()) {
      case UNARY_PLUS -> apply(tree, Operator.TIMES, expressions.read(operand), whole(1));
      case UNARY_MINUS -> apply(tree, Operator.TIMES, expressions.read(operand), whole(-1));
      case BITWISE_COMPLEMENT -> apply(tree, Operator.MINUS, whole(-1), expressions.read(operand));
      case LOGICAL_COMPLEMENT ->
          apply(
              tree,
              Operator.EQUAL,
              expressions.read(operand),
              new Typed(Expr.FALSE, site.type(TypeKind.BOOLEAN)));
      default -> {
        String kind = tree.getKind().name();
        Typed step = whole(kind.endsWith("INCREMENT") ? 1 : -1);
        yield assign(
            tree,
            operand,
            kind.startsWith("POSTFIX"),
            local -> apply(tree, Operator.PLUS, local, step));
      }
    };
  }

  private Typed whole(int value) {
    return new Typed(new Expr.Whole(Primitive.INT, value), site.type(TypeKind.INT));
  }

  private Typed apply(Tree tree, Operator operator, Typed left, Typed right) {
    if (left.isRejected() || right.isRejected()) {
      return site.rejected(tree);
    } else if (!left.isPrimitive() || !right.isPrimitive()) {
      return applyToObjects(tree, operator, left, right);
    }
    TypeMirror type =
        promoted(
            site, operator.isShift() ? List.of(left.type()) : List.of(left.type(), right.type()));
    if (!isDefined(operator, left, right)) {
      return site.invalid(tree);
    }
    Expr result =
        new Expr.Binary(
            operator,
            Typed.primitive(type),
            site.convert(left, type, tree).expr(),
            site.convert(right, type, tree).expr(),
            site.place(tree));
    return new Typed(result, operator.isComparison() ? site.type(TypeKind.BOOLEAN) : type);
  }

  private static boolean isDefined(Operator operator, Typed left, Typed right) {
    List<Primitive> operands = List.of(Typed.primitive(left.type()), Typed.primitive(right.type()));
    boolean bitwise =
        operator == Operator.AND || operator == Operator.OR || operator == Operator.XOR;
    if (operands.contains(Primitive.BOOLEAN)) {
      return operands.get(0) == operands.get(1)
          && (bitwise || operator == Operator.EQUAL || operator == Operator.NOT_EQUAL);
    }
    return !(bitwise || operator.isShift()) || operands.stream().allMatch(Primitive::isWhole);
  }

  private Typed applyToObjects(Tree tree, Operator operator, Typed left, Typed right) {
    if (!operator.isComparison()) {
      return site.reject(tree, Message.CONSTRUCT, Site.quote(tree));
    } else if (!Site.isEnum(left.type()) || !Site.isEnum(right.type())) {
      return site.reject(tree, Message.DIVERGENT, Site.quote(tree));
    }
    return new Typed(
        new Expr.Binary(operator, Primitive.INT, left.expr(), right.expr(), site.place(tree)),
        site.type(TypeKind.BOOLEAN));
  }

  private Typed assign(
      Tree tree, ExpressionTree wrapped, boolean givesOld, UnaryOperator<Typed> newValue) {
    ExpressionTree target = Site.unwrap(wrapped);
    Optional<Typed> local = site.local(target);
    if (local.isEmpty()) {
      return writeOfState(tree, target);
    } else if (local.get().isRejected()) {
      return site.rejected(tree);
    }
    Typed value = site.convert(newValue.apply(local.get()), local.get().type(), tree);
    return new Typed(
        new Expr.Assign(target.toString(), value.expr(), givesOld), local.get().type());
  }

  private Typed writeOfState(Tree tree, ExpressionTree target) {
    ExpressionTree variable =
        target instanceof ArrayAccessTree access ? access.getExpression() : target;
    Optional<Typed> local = site.local(variable);
    Optional<VariableElement> field = site.names.field(variable).filter(unused -> local.isEmpty());
    if (local.filter(Typed::isRejected).isPresent()
        || field.filter(site.sources::isReportedWhereDeclared).isPresent()) {
      return site.rejected(tree);
    }
    site.sources.blankArrays.remove(site.javac.identify(site.member));
    return site.reject(tree, Message.WRITES_STATE, Site.quote(target));
  }
}
