package dev.lockstep.processor.internal.trainer;

import static java.util.stream.Collectors.toMap;
import static javax.lang.model.element.Modifier.FINAL;
import static javax.lang.model.element.Modifier.PRIVATE;
import static javax.lang.model.element.Modifier.PUBLIC;
import static javax.lang.model.element.Modifier.STATIC;

import com.palantir.javapoet.AnnotationSpec;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.JavaFile;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeSpec;
import dev.lockstep.processor.internal.graph.Quantity.Symbol;
import dev.lockstep.processor.internal.model.Model;
import dev.lockstep.processor.internal.transcript.Prediction;
import dev.lockstep.processor.internal.transcript.Transcript;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes a model's trainer. All that trainers have in common is in the runtime. */
public final class TrainerWriter {
  private final Outline outline;
  private final ClassName trainer;

  private TrainerWriter(Outline outline) {
    this.outline = outline;
    this.trainer = outline.trainer();
  }

  /** The trainer of a model that has passed its checks. */
  public static JavaFile write(Model model, Transcript transcript, ClassName modelClass) {
    Expressions expressions = new Expressions();
    MethodSpec recipe = new RecipeWriter(expressions).write(model);
    MethodSpec computation = ComputationWriter.write(new Prediction(transcript), expressions);
    Outline outline = outline(model, modelClass, DataSizes.usedBy(model, expressions.symbols()));
    Keys keys =
        new Keys(
            outline, model.hypers().stream().collect(toMap(Model.Hyper::symbol, hyper -> hyper)));
    TrainerWriter writer = new TrainerWriter(outline);
    MethodSpec definition =
        writer
            .definition()
            .addStatement(
                "return $L", DefinitionWriter.write(model, transcript.fingerprint(), outline, keys))
            .build();
    return writer.file(keys, List.of(definition, PortsWriter.write(model), recipe, computation));
  }

  /** The same members with nothing behind them, so that a broken model's users show no errors. */
  public static JavaFile skeleton(Outline declared) {
    List<Symbol> hypers = new ArrayList<>(declared.hypers());
    hypers.addAll(DataSizes.ALL);
    Outline outline =
        new Outline(
            declared.modelClass(),
            declared.name(),
            declared.inputs(),
            declared.outputs(),
            declared.scores(),
            hypers);
    TrainerWriter writer = new TrainerWriter(outline);
    MethodSpec definition =
        writer
            .definition()
            .addStatement(
                "throw new $T($S)",
                IllegalStateException.class,
                outline.name() + " did not compile")
            .build();
    return writer.file(new Keys(outline, Map.of()), List.of(definition));
  }

  private static Outline outline(Model model, ClassName modelClass, List<Symbol> sizes) {
    List<String> scores = new ArrayList<>();
    if (model.losses().size() > 1) {
      model.losses().forEach(loss -> scores.add(loss.name()));
    }
    model.metrics().forEach(metric -> scores.add(metric.name()));
    List<Symbol> hypers = new ArrayList<>();
    model.hypers().forEach(hyper -> hypers.add(hyper.symbol()));
    hypers.addAll(sizes);
    return new Outline(
        modelClass,
        model.name(),
        model.ports().stream().filter(port -> !port.label()).map(Model.Port::name).toList(),
        model.outputs().stream().map(Model.Field::path).toList(),
        scores,
        hypers);
  }

  private JavaFile file(Keys keys, List<MethodSpec> description) {
    TypeSpec.Builder type =
        TypeSpec.classBuilder(trainer)
            .addJavadoc(
                "Trains {@link $T}, from the command line or from code.\n", outline.modelClass())
            .addAnnotation(
                AnnotationSpec.builder(ClassName.get("javax.annotation.processing", "Generated"))
                    .addMember("value", "$S", "dev.lockstep.processor.LockstepProcessor")
                    .build())
            .addModifiers(PUBLIC, FINAL)
            .superclass(ParameterizedTypeName.get(Api.TRAINER, outline.modelClass()))
            .addFields(keys.fields())
            .addMethods(constructors())
            .addMethods(commandLine())
            .addMethods(factories());
    PredictWriter.addTo(type, outline);
    return JavaFile.builder(trainer.packageName(), type.addMethods(description).build()).build();
  }

  private static List<MethodSpec> constructors() {
    return List.of(
        MethodSpec.constructorBuilder()
            .addModifiers(PRIVATE)
            .addParameter(Api.SETTINGS, "settings")
            .addStatement("super(definition(), settings)")
            .build(),
        MethodSpec.constructorBuilder()
            .addModifiers(PRIVATE)
            .addParameter(Api.SETTINGS, "settings")
            .addParameter(Path.class, "run")
            .addStatement("super(definition(), settings, run)")
            .build());
  }

  private static List<MethodSpec> commandLine() {
    return List.of(
        MethodSpec.methodBuilder("main")
            .addJavadoc("Runs a command; {@code --help} lists them.\n")
            .addModifiers(PUBLIC, STATIC)
            .addParameter(String[].class, "args")
            .addStatement("int exitCode = run($1T.out, $1T.err, args)", System.class)
            .beginControlFlow("if (exitCode != 0)")
            .addStatement("$T.exit(exitCode)", System.class)
            .endControlFlow()
            .build(),
        MethodSpec.methodBuilder("run")
            .addJavadoc("Runs a command as {@link #main} does, and returns its exit code.\n")
            .addModifiers(PUBLIC, STATIC)
            .returns(int.class)
            .addParameter(PrintStream.class, "out")
            .addParameter(PrintStream.class, "err")
            .addParameter(String[].class, "args")
            .varargs()
            .addStatement("return definition().run(out, err, args)")
            .build());
  }

  private List<MethodSpec> factories() {
    return List.of(
        factory("open", "Opens a trainer with new weights, as the annotations describe it.")
            .addStatement("return open($T.defaults())", Api.SETTINGS)
            .build(),
        factory("open", "Opens a trainer with new weights.")
            .addParameter(Api.SETTINGS, "settings")
            .addStatement("return new $T(settings)", trainer)
            .build(),
        factory("load", "Opens the run that was saved in a folder.")
            .addParameter(Path.class, "run")
            .addStatement("return load(run, $T.defaults())", Api.SETTINGS)
            .build(),
        factory("load", "Opens a saved run, with settings that win over its own.")
            .addParameter(Path.class, "run")
            .addParameter(Api.SETTINGS, "settings")
            .addStatement("return new $T(settings, run)", trainer)
            .build());
  }

  private MethodSpec.Builder factory(String name, String javadoc) {
    return MethodSpec.methodBuilder(name)
        .addJavadoc(javadoc + "\n")
        .addModifiers(PUBLIC, STATIC)
        .returns(trainer);
  }

  private MethodSpec.Builder definition() {
    return MethodSpec.methodBuilder("definition")
        .addModifiers(PRIVATE, STATIC)
        .returns(ParameterizedTypeName.get(Api.DEFINITION, outline.modelClass()));
  }
}
