package dev.lockstep.processor.internal.source;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import dev.lockstep.processor.internal.description.Description;
import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.description.Note;
import dev.lockstep.processor.internal.diagnostics.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import org.jspecify.annotations.Nullable;

/** Knows which constants a run decides, though javac has folded them like any other. */
public final class Constants {
  private static final Set<TypeKind> HYPER_TYPES =
      Set.of(TypeKind.INT, TypeKind.DOUBLE, TypeKind.BOOLEAN);

  private final Sources sources;
  private final Map<String, Boolean> following = new HashMap<>();

  Constants(Sources sources) {
    this.sources = sources;
  }

  /** Whether a field is a hyperparameter, a size of the data, or a number derived from those. */
  public boolean isSymbolic(VariableElement field) {
    if (field.getConstantValue() == null
        || !field.asType().getKind().isPrimitive()
        || !Vocabulary.isStatic(field)) {
      return false;
    } else if (Vocabulary.isDataSize(field) || Vocabulary.has(field, "Hyper")) {
      return true;
    }
    // Once javac has written a class it drops its trees, so what is already known comes first.
    boolean read =
        following.containsKey(sources.javac.identify(field)) || sources.javac.inSource(field);
    return read
        ? followsSymbol(field)
        : sources
            .carriers
            .find(Vocabulary.owner(field))
            .flatMap(type -> type.constant(field.getSimpleName().toString()))
            .isPresent();
  }

  /** Whether the initializer of a field in source reads a symbolic constant. */
  boolean followsSymbol(VariableElement field) {
    String key = sources.javac.identify(field);
    if (!following.containsKey(key)) {
      following.put(key, false);
      ExpressionTree initializer = sources.javac.initializer(field);
      following.put(
          key, initializer != null && followsSymbol(new Site(sources, field), initializer));
    }
    return following.getOrDefault(key, false);
  }

  boolean followsSymbol(Site site, ExpressionTree tree) {
    List<Tree> names = new ArrayList<>();
    new TreeScanner<@Nullable Void, @Nullable Void>() {
      @Override
      public @Nullable Void visitIdentifier(IdentifierTree name, @Nullable Void unused) {
        names.add(name);
        return null;
      }

      @Override
      public @Nullable Void visitMemberSelect(MemberSelectTree name, @Nullable Void unused) {
        names.add(name);
        return super.visitMemberSelect(name, null);
      }
    }.scan(tree, null);
    return names.stream()
        .flatMap(name -> site.names.field(name).stream())
        .anyMatch(this::isSymbolic);
  }

  /** Refuses a constant from a jar that has hyperparameters, but does not say what follows them. */
  void requireKnown(VariableElement field) {
    Element owner = Vocabulary.owner(field);
    if (!sources.javac.inSource(field)
        && (sources.carriers.exists(owner)
            || owner.getEnclosedElements().stream()
                .anyMatch(member -> Vocabulary.has(member, "Hyper")))) {
      sources.describe(owner.toString());
    }
  }

  /** What is wrong with the declaration of a {@code @Hyper} field, if anything. */
  Optional<Message> flaw(VariableElement field) {
    if (!Vocabulary.isStatic(field)
        || field.getConstantValue() == null
        || !HYPER_TYPES.contains(field.asType().getKind())) {
      return Optional.of(Message.HYPER_FORM);
    }
    return followsSymbol(field) ? Optional.of(Message.HYPER_DERIVED) : Optional.empty();
  }

  Optional<Description.Constant> read(VariableElement field) {
    Optional<AnnotationMirror> hyper = Vocabulary.annotation(field, "Hyper");
    Optional<Message> flaw = hyper.flatMap(unused -> flaw(field));
    if (flaw.isPresent()) {
      sources.javac.problems.report(
          flaw.get(), sources.javac.place(field, hyper.orElseThrow()), Vocabulary.display(field));
    }
    if (flaw.isPresent() || !isSymbolic(field) || Vocabulary.isDataSize(field)) {
      return Optional.empty();
    }
    Site site = new Site(sources, field);
    Expr value =
        hyper.isPresent()
            ? Expr.literal(Objects.requireNonNull(field.getConstantValue()))
            : new ExpressionReader(site)
                .read(Objects.requireNonNull(sources.javac.initializer(field)), field.asType())
                .expr();
    Note note = Note.find(new NoteReader(site).all(), "Hyper").orElse(null);
    return Optional.of(
        new Description.Constant(
            field.getSimpleName().toString(), Typed.primitive(field.asType()), value, note));
  }
}
