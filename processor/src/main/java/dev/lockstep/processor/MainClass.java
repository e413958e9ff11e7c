package dev.lockstep.processor;

import com.palantir.javapoet.ClassName;
import dev.lockstep.Mirrored;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Place;
import dev.lockstep.processor.internal.diagnostics.Problem;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.RoundEnvironment;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** Checks the class that the starter puts in the jar's manifest, which nothing else does. */
final class MainClass {
  static final String NAME = "lockstep.main";
  static final String IS_LIBRARY = "lockstep.library";

  private final Set<String> trainers = new TreeSet<>();

  /** Notes a round's models, and after the last says what is wrong. */
  Optional<Problem> check(RoundEnvironment round, ProcessingEnvironment environment) {
    for (TypeElement model :
        ElementFilter.typesIn(round.getElementsAnnotatedWith(Mirrored.class))) {
      ClassName name = ClassName.get(model);
      trainers.add(name.topLevelClassName().peerClass(name.simpleName() + "Trainer").toString());
    }
    String main = Objects.toString(environment.getOptions().get(NAME), "");
    // Maven passes a property that is not set as a placeholder, and the starter reports that.
    boolean applies =
        round.processingOver()
            && !trainers.isEmpty()
            && SourceVersion.isName(main)
            && !Boolean.parseBoolean(environment.getOptions().get(IS_LIBRARY));
    if (!applies || trainers.contains(main) || canStart(main, environment.getElementUtils())) {
      return Optional.empty();
    }
    return Optional.of(
        Problem.of(Message.NO_MAIN, Place.inJar("", 0), main, String.join(" or ", trainers)));
  }

  private static boolean canStart(String name, Elements elements) {
    TypeElement type = elements.getTypeElement(name.replace('$', '.'));
    return type != null
        && ElementFilter.methodsIn(elements.getAllMembers(type)).stream()
            .anyMatch(method -> method.getSimpleName().contentEquals("main"));
  }
}
