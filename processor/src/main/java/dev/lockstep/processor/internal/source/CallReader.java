package dev.lockstep.processor.internal.source;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.diagnostics.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Reads calls. Only tensor operations and {@code @Replica} methods are replica code. */
final class CallReader {
  private final Site site;
  private final ExpressionReader expressions;

  CallReader(Site site, ExpressionReader expressions) {
    this.site = site;
    this.expressions = expressions;
  }

  Typed read(MethodInvocationTree tree) {
    if (!(tree.getMethodSelect() instanceof MemberSelectTree select)
        || VariableReader.isTypeOrPackage(site, select.getExpression())) {
      return call(tree, site.names.methods(tree.getMethodSelect()), List.of());
    }
    ExpressionTree qualifier = Site.unwrap(select.getExpression());
    if (VariableReader.isThis(qualifier)) {
      return call(tree, methodsOf(Vocabulary.owner(site.member).asType(), select), List.of());
    } else if (isForeignObject(qualifier)) {
      return ordinary(tree, Site.quote(select));
    }
    Typed receiver = expressions.read(qualifier);
    if (receiver.isRejected()) {
      return site.rejected(tree);
    }
    return call(tree, methodsOf(receiver.type(), select), List.of(receiver.expr()));
  }

  Optional<List<Expr>> operandsOfOn(MethodInvocationTree tree) {
    List<ExecutableElement> candidates = site.names.methods(tree.getMethodSelect());
    if (candidates.stream().distinct().count() != 1) {
      return Optional.empty();
    }
    ExecutableElement method = candidates.get(0);
    if (!isOn(method)) {
      return Optional.empty();
    }
    site.javac.bind(tree.getMethodSelect(), method);
    TypeMirror tensor = ((ArrayType) method.getParameters().get(0).asType()).getComponentType();
    return Optional.of(
        tree.getArguments().isEmpty()
            ? List.of(
                site.reject(
                        tree, Message.OPERAND_COUNT, site.member.getSimpleName(), "at least 1", 0)
                    .expr())
            : tree.getArguments().stream()
                .map(operand -> expressions.read(operand, tensor).expr())
                .toList());
  }

  /** Rejects a call of ordinary Java. Its message waits until all the ways to it are known. */
  Typed ordinary(Tree tree, String callee) {
    site.sources.callPaths.ordinaryCall(site.member, callee, site.place(tree));
    return site.rejected(tree);
  }

  /** Whether a receiver is like {@code System.out}, where the call is the mistake, not the read. */
  private boolean isForeignObject(ExpressionTree tree) {
    if (site.local(tree).isPresent()
        || !(tree instanceof IdentifierTree || tree instanceof MemberSelectTree)) {
      return false;
    }
    return site.names
        .field(tree)
        .filter(field -> !site.isOwn(field) && !Vocabulary.isMirrored(field.asType()))
        .isPresent();
  }

  private List<ExecutableElement> methodsOf(TypeMirror type, MemberSelectTree select) {
    return type instanceof DeclaredType declared
        ? ElementFilter.methodsIn(
            site.names.membersOf(
                declared.asElement(), select.getIdentifier(), kind -> kind == ElementKind.METHOD))
        : List.of();
  }

  private Typed call(
      MethodInvocationTree tree, List<ExecutableElement> named, List<Expr> receiver) {
    List<ExecutableElement> candidates = named.stream().filter(site.names::mayCall).toList();
    if (candidates.stream().noneMatch(Vocabulary::isReplicaMethod)) {
      return ordinary(tree, candidates);
    }
    List<Typed> arguments = tree.getArguments().stream().map(expressions::read).toList();
    if (arguments.stream().anyMatch(Typed::isRejected)) {
      return site.rejected(tree);
    } else if (arguments.stream()
        .anyMatch(argument -> argument.type().getKind() == TypeKind.VOID)) {
      return site.invalid(tree);
    }
    return new Overloads(site.javac.types)
        .choose(candidates, arguments.stream().map(Typed::type).toList())
        .map(choice -> call(tree, choice, receiver, arguments))
        .orElseGet(() -> site.invalid(tree));
  }

  private Typed ordinary(MethodInvocationTree tree, List<ExecutableElement> methods) {
    if (methods.isEmpty()) {
      site.sources.missed();
      return ordinary(tree, Site.quote(tree.getMethodSelect()));
    }
    methods.forEach(site.sources.callPaths::calledByMistake);
    return ordinary(tree, Vocabulary.display(methods.get(0)));
  }

  private Typed call(
      MethodInvocationTree tree,
      Overloads.Choice choice,
      List<Expr> receiver,
      List<Typed> arguments) {
    ExecutableElement method = choice.method();
    site.javac.bind(tree.getMethodSelect(), method);
    if (!Vocabulary.isReplicaMethod(method)) {
      return ordinary(tree, List.of(method));
    } else if (isOn(method)) {
      return site.reject(tree, Message.STRAY_ON);
    } else if (!Vocabulary.isOperation(method) && MethodReader.flaw(method).isPresent()) {
      return site.rejected(tree);
    }
    List<Expr> values = new ArrayList<>(Vocabulary.isStatic(method) ? List.of() : receiver);
    values.addAll(pass(tree, choice, arguments));
    if (Vocabulary.isOperation(method)) {
      return new Typed(
          new Expr.Operation(method.getSimpleName().toString(), values, site.place(tree)),
          method.getReturnType());
    }
    site.sources.callPaths.leadsTo(site.member, method);
    Expr call =
        new Expr.Call(
            Vocabulary.owner(method).toString(),
            site.javac.signature(method),
            values,
            site.place(tree));
    return new Typed(call, method.getReturnType());
  }

  /** One expression for each parameter, with variable arguments gathered into an array. */
  private List<Expr> pass(
      MethodInvocationTree tree, Overloads.Choice choice, List<Typed> arguments) {
    List<Expr> values = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      values.add(
          site.convert(arguments.get(i), choice.parameters().get(i), tree.getArguments().get(i))
              .expr());
    }
    if (choice.spreads()) {
      List<Expr> rest = values.subList(choice.method().getParameters().size() - 1, values.size());
      Expr array = new Expr.Array(List.copyOf(rest));
      rest.clear();
      values.add(array);
    }
    return values;
  }

  private static boolean isOn(ExecutableElement method) {
    return Vocabulary.isOperation(method) && method.getSimpleName().contentEquals("on");
  }
}
