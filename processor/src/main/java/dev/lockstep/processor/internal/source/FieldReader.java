package dev.lockstep.processor.internal.source;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.Tree;
import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.description.Field;
import dev.lockstep.processor.internal.description.Note;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Mistake;
import dev.lockstep.processor.internal.diagnostics.Place;
import dev.lockstep.processor.internal.layers.Layers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** Reads an instance field of a model or block, and decides which kind of field it is. */
final class FieldReader {
  private final Site site;
  private final VariableElement field;
  private final ExpressionReader expressions;
  private final List<Note> notes;
  private final @Nullable ExpressionTree initializer;

  FieldReader(Sources sources, VariableElement field) {
    this.site = new Site(sources, field);
    this.field = field;
    this.expressions = new ExpressionReader(site);
    this.notes = new NoteReader(site).all();
    this.initializer = site.javac.initializer(field);
  }

  Field read() {
    Place place = site.javac.place(field);
    Field.Form form;
    try {
      form = isReportedElsewhere() ? rejected() : form();
    } catch (Mistake mistake) {
      site.javac.problems.add(mistake.problem(place));
      form = rejected();
    }
    return new Field(field.getSimpleName().toString(), form, notes, place);
  }

  private boolean isReportedElsewhere() {
    return Vocabulary.isStatic(field)
        || notes.stream().anyMatch(note -> note.name().equals("Hyper") || note.isOptimizer());
  }

  private Field.Form rejected() {
    boolean feedsNext =
        !Vocabulary.isMetric(field.asType())
            && (notes.stream().anyMatch(FieldReader::isOrigin)
                || Vocabulary.isScope(field.asType())
                || (!Vocabulary.isStatic(field) && field.asType().toString().contains("Tensor")));
    return new Field.Rejected(
        initializer == null ? List.of() : site.mentions(initializer), feedsNext);
  }

  /** Whether an annotation says where a field's value comes from. */
  private static boolean isOrigin(Note note) {
    return Layers.exists(note.name()) || Set.of("Input", "Label", "Use").contains(note.name());
  }

  private Field.Form form() {
    TypeMirror type = field.asType();
    if (type.getKind() == TypeKind.ERROR) {
      site.sources.missed();
      return rejected();
    } else if (Vocabulary.isTensor(type)) {
      return tensor();
    } else if (Vocabulary.isMetric(type)) {
      refuse(note -> true, "a Metric");
      return new Field.Measured(expression());
    } else if (type instanceof DeclaredType declared
        && (Vocabulary.isScope(type)
            || Vocabulary.has(field, "Use")
            || site.sources.hasStrayLayers(declared.asElement()))) {
      return use(declared.asElement());
    }
    throw new Mistake(
        Message.FIELD_TYPE, field.getSimpleName(), type.toString().replace("dev.lockstep.", ""));
  }

  private Field.Form tensor() {
    refuse(note -> note.name().equals("Use"), "a Tensor");
    List<Note> origins = notes.stream().filter(FieldReader::isOrigin).toList();
    if (origins.size() > 1) {
      throw new Mistake(
              Message.TWO_LAYERS,
              field.getSimpleName(),
              origins.get(0).name(),
              origins.get(1).name())
          .at(origins.get(1).place());
    } else if (origins.size() == 1 && Layers.exists(origins.get(0).name())) {
      return new Field.Applied(origins.get(0).name(), operands());
    }
    refuse(note -> note.name().equals("Frozen"), "no layer or block");
    if (origins.isEmpty()) {
      return new Field.Computed(expression());
    } else if (initializer == null) {
      return new Field.Data(origins.get(0).name());
    } else if (expressions.operandsOfOn(initializer).isEmpty()
        && expressions.read(initializer).isRejected()) {
      return rejected();
    }
    throw new Mistake(Message.DATA_INITIALIZED, field.getSimpleName(), origins.get(0).name());
  }

  private Field.Form use(Element block) {
    Optional<AnnotationMirror> use = Vocabulary.annotation(field, "Use");
    Place place =
        use.map(annotation -> site.javac.place(field, annotation)).orElse(site.javac.place(field));
    if (!Vocabulary.isScope(block)) {
      if (site.sources.hasStrayLayers(block)) {
        return rejected();
      }
      throw new Mistake(Message.NOT_A_BLOCK, Vocabulary.display(field), block.getSimpleName())
          .at(place);
    } else if (!Vocabulary.has(block, "Block")) {
      throw new Mistake(
              Message.MODEL_AS_BLOCK,
              Vocabulary.display(field),
              block.getSimpleName(),
              block.getSimpleName())
          .at(place);
    }
    refuse(note -> !Set.of("Use", "Frozen", "Output").contains(note.name()), "a block");
    List<Expr> operands = operands();
    if (use.isEmpty() && operands.stream().noneMatch(Expr.Rejected.class::isInstance)) {
      throw new Mistake(Message.MISSING_USE, field.getSimpleName());
    }
    site.sources.callPaths.leadsTo(field, block);
    return use.<Field.Form>map(
            annotation ->
                new Field.Use(block.toString(), new NoteReader(site).args(annotation), operands))
        .orElseGet(this::rejected);
  }

  private Expr expression() {
    if (initializer == null || initializer.getKind() == Tree.Kind.NULL_LITERAL) {
      throw new Mistake(Message.BARE_FIELD, field.getSimpleName());
    }
    return expressions.read(initializer, field.asType()).expr();
  }

  private List<Expr> operands() {
    ExpressionTree tree = initializer;
    if (tree == null) {
      return List.of();
    }
    return expressions
        .operandsOfOn(tree)
        .orElseGet(
            () ->
                List.of(
                    (expressions.read(tree).isRejected()
                            ? site.rejected(tree)
                            : site.reject(tree, Message.NEEDS_ON, field.getSimpleName()))
                        .expr()));
  }

  private void refuse(Predicate<Note> misfit, String kind) {
    Optional<Note> note = notes.stream().filter(misfit).findFirst();
    if (note.isPresent()) {
      throw new Mistake(Message.WRONG_FIELD, note.get().name(), field.getSimpleName(), kind)
          .at(note.get().place());
    }
  }
}
