package dev.lockstep.processor.internal.source;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.TypeCastTree;
import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Problem;
import java.util.List;
import java.util.Optional;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeMirror;

/** Reads the expressions that replica code may hold, and rejects all others. */
final class ExpressionReader {
  private final Site site;
  private final VariableReader variables;
  private final OperatorReader operators;
  private final CallReader calls;

  ExpressionReader(Site site) {
    this.site = site;
    this.variables = new VariableReader(site, this);
    this.operators = new OperatorReader(site, this);
    this.calls = new CallReader(site, this);
  }

  /** Reads an expression where a value of the given type is expected. */
  Typed read(ExpressionTree tree, TypeMirror target) {
    if (tree instanceof NewArrayTree array
        && array.getType() == null
        && target instanceof ArrayType type) {
      return elements(array.getInitializers(), type);
    }
    return site.convert(read(tree), target, tree);
  }

  Typed read(ExpressionTree wrapped) {
    ExpressionTree tree = Site.unwrap(wrapped);
    if (tree instanceof LiteralTree literal) {
      return literal(literal);
    } else if (tree instanceof IdentifierTree || tree instanceof MemberSelectTree) {
      return variables.read(tree);
    } else if (tree instanceof ArrayAccessTree access) {
      return variables.element(access);
    } else if (tree instanceof MethodInvocationTree call) {
      return calls.read(call);
    } else if (tree instanceof NewClassTree creation) {
      return calls.ordinary(creation, "new " + creation.getIdentifier());
    } else if (tree instanceof NewArrayTree array) {
      return array(array);
    } else if (tree instanceof TypeCastTree cast) {
      return cast(cast);
    } else if (tree instanceof SwitchExpressionTree choice) {
      return new SwitchReader(site, this).expression(choice);
    }
    return operators.read(tree);
  }

  /** The operands of {@code on(...)}, if that is what the tree is. */
  Optional<List<Expr>> operandsOfOn(ExpressionTree tree) {
    return Site.unwrap(tree) instanceof MethodInvocationTree call
        ? calls.operandsOfOn(call)
        : Optional.empty();
  }

  Typed elements(List<? extends ExpressionTree> trees, ArrayType type) {
    return new Typed(
        new Expr.Array(
            trees.stream().map(tree -> read(tree, type.getComponentType()).expr()).toList()),
        type);
  }

  private Typed literal(LiteralTree tree) {
    Object value = tree.getValue();
    if (value == null) {
      return new Typed(new Expr.Null(), site.javac.types.getNullType());
    }
    TypeMirror boxed = site.javac.elements.getTypeElement(value.getClass().getName()).asType();
    return new Typed(
        Expr.literal(value), value instanceof String ? boxed : site.javac.types.unboxedType(boxed));
  }

  private Typed array(NewArrayTree tree) {
    if (tree.getType() == null
        || !site.type(tree.getType()).getKind().isPrimitive()
        || tree.getDimensions().size() > 1) {
      return site.reject(tree, Message.VALUE_TYPE, Site.quote(tree));
    }
    ArrayType type = site.javac.types.getArrayType(site.type(tree.getType()));
    if (tree.getInitializers() != null) {
      return elements(tree.getInitializers(), type);
    }
    // An array of zeros is only of use to code that writes it, and that write is the mistake.
    site.sources.blankArrays.put(
        site.javac.identify(site.member), Problem.of(Message.BLANK_ARRAY, site.place(tree)));
    return new Typed(site.rejected(tree).expr(), type);
  }

  private Typed cast(TypeCastTree tree) {
    Typed operand = read(tree.getExpression());
    TypeMirror target = site.type(tree.getType());
    return operand.isRejected() || Site.allows(target)
        ? site.convert(operand, target, tree)
        : site.reject(tree, Message.VALUE_TYPE, tree.getType());
  }
}
