package dev.lockstep.processor.internal.coordinator;

import dev.lockstep.processor.internal.description.Note;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Place;
import dev.lockstep.processor.internal.diagnostics.Problem;
import dev.lockstep.processor.internal.source.Sources;
import dev.lockstep.processor.internal.source.Vocabulary;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;

/** Layers, losses, metrics and training annotations stand inside a scope. */
record PlacementCheck(Sources sources) {
  void check(TypeElement type) {
    List<Problem> ofInstance = new ArrayList<>();
    if (!Vocabulary.isScope(type)) {
      Vocabulary.annotations(type)
          .forEach(annotation -> ofInstance.add(training(type, annotation, type.getSimpleName())));
    }
    for (Element member : type.getEnclosedElements()) {
      if (member instanceof VariableElement field) {
        ofField(field)
            .ifPresent(
                Vocabulary.isStatic(field) || Vocabulary.isScope(type)
                    ? sources.javac.problems::add
                    : ofInstance::add);
      } else if (member.getKind() == ElementKind.METHOD && !Vocabulary.has(type, "Mirrored")) {
        ofMethod(member)
            .ifPresent(Vocabulary.isScope(type) ? sources.javac.problems::add : ofInstance::add);
      }
    }
    // A class that lacks its @Mirrored or @Block has one mistake, however much it declares.
    ofInstance.stream().findFirst().ifPresent(sources.javac.problems::add);
  }

  private Optional<Problem> ofField(VariableElement field) {
    List<AnnotationMirror> annotations = Vocabulary.annotations(field);
    Optional<AnnotationMirror> optimizer =
        annotations.stream()
            .filter(annotation -> Note.OPTIMIZERS.contains(Vocabulary.name(annotation)))
            .findFirst();
    if (optimizer.isPresent()) {
      return Optional.of(
          training(field, optimizer.get(), "the field " + Vocabulary.display(field)));
    } else if (!sources.isStray(field)) {
      return Optional.empty();
    }
    Place place =
        annotations.isEmpty()
            ? sources.javac.place(field)
            : sources.javac.place(field, annotations.get(0));
    String what =
        annotations.isEmpty()
            ? Vocabulary.isMetric(field.asType()) ? "a metric" : "a loss or layer"
            : "marked @" + Vocabulary.name(annotations.get(0));
    return Optional.of(
        Vocabulary.isStatic(field)
            ? Problem.of(Message.ON_STATIC_FIELD, place, Vocabulary.display(field), what)
            : Problem.of(
                Message.IN_PLAIN_CLASS,
                place,
                Vocabulary.display(field),
                what,
                Vocabulary.owner(field).getSimpleName().length() == 0
                    ? "its anonymous class"
                    : Vocabulary.owner(field).getSimpleName()));
  }

  private Optional<Problem> ofMethod(Element method) {
    Element owner = Vocabulary.owner(method);
    return Vocabulary.annotations(method).stream()
        .filter(annotation -> Vocabulary.HOOKS.contains(Vocabulary.name(annotation)))
        .findFirst()
        .map(
            hook ->
                Vocabulary.isScope(owner)
                    ? Problem.of(
                        Message.BLOCK_TRAINS,
                        sources.javac.place(method, hook),
                        owner.getSimpleName(),
                        Vocabulary.name(hook))
                    : Problem.of(
                        Message.STRAY_HOOK,
                        sources.javac.place(method, hook),
                        Vocabulary.name(hook),
                        Vocabulary.display(method)));
  }

  private Problem training(Element element, AnnotationMirror annotation, CharSequence where) {
    return Problem.of(
        Message.STRAY_TRAINING,
        sources.javac.place(element, annotation),
        Vocabulary.name(annotation),
        where);
  }
}
