package dev.lockstep.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.processor.LockstepProcessor;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.Messager;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The processor among other processors, wrappers and options. */
class ToolsTest {
  private static final String MODEL =
      """
      @Mirrored @Adam abstract class Net {
        @Input(shape = 4) Tensor x;
        @Dense(units = %s) Tensor hidden;
        @Loss Tensor loss = hidden.square();
      }
      """;

  @Test
  void aModelWaitsForConstantsThatAnotherProcessorGenerates() {
    Compilation compiled =
        new Javac()
            .processors(new SizesGenerator(), new LockstepProcessor())
            .run(MODEL.formatted("Sizes.UNITS"))
            .orFail();

    assertThat(compiled.trainer("Net").run("summary").orFail().out()).contains("(37)");
  }

  @Test
  void aWrappedEnvironmentIsUnwrapped() {
    Compilation compiled = new Javac().processors(new Wrapping()).run(MODEL.formatted(0));

    assertThat(compiled.errors()).extracting(Problem::tag).containsExactly("bad-value");
  }

  @ParameterizedTest
  @ValueSource(strings = {"demo.NetTraner", "demo.Net", "NetTrainer"})
  void aMainClassThatCannotStartIsRefused(String main) {
    Compilation compiled = new Javac().options("-Alockstep.main=" + main).run(MODEL.formatted(3));

    assertThat(compiled.errors()).singleElement().asString().contains(main, "to demo.NetTrainer");
  }

  @Test
  void aProjectWithoutAModelIsRefused() {
    Compilation compiled =
        new Javac().options("-Alockstep.main=demo.NetTrainer").run("class Net {}");

    assertThat(compiled.errors()).singleElement().asString().contains("this project has none");
  }

  @ParameterizedTest
  @ValueSource(strings = {"demo.NetTrainer", "demo.App", "demo.App$Inner"})
  void anyClassWithAMainMethodWillDo(String main) {
    String app =
        "class App { static class Inner extends App {} public static void main(String[] a) {} }";

    assertThat(new Javac().options("-Alockstep.main=" + main).run(MODEL.formatted(3), app).errors())
        .isEmpty();
  }

  @Test
  void anotherCompilerGetsAClearError() {
    List<Object> printed = new ArrayList<>();
    Messager messager =
        proxy(Messager.class, (self, method, arguments) -> printed.add(arguments[1]));

    new LockstepProcessor()
        .init(
            proxy(
                ProcessingEnvironment.class,
                (self, method, arguments) ->
                    method.getName().equals("getMessager") ? messager : null));

    assertThat(printed).singleElement().asString().contains("build with javac");
  }

  @Test
  void mistakesAreReportedWhenOnlyProcessingIsAskedFor() {
    assertThat(new Javac().options("-proc:only").run(MODEL.formatted(0)).errors())
        .extracting(Problem::tag)
        .containsExactly("bad-value");
  }

  @Test
  void aFailedCompileLeavesNoClassThatWouldLookUpToDate() {
    Compilation compiled = Javac.compile("class Early {}", MODEL.formatted(0));

    assertThat(compiled.errors()).hasSize(1);
    assertThat(compiled.classFile("Net")).doesNotExist();
  }

  @Test
  void thereAreNoWarningsInAnyPackageOrEncoding() {
    String unnamed =
        "//default-package\nimport dev.lockstep.*;\n"
            + MODEL.formatted(2).replace("hidden", "gr\\u00f6\\u00dfe");

    assertThat(
            new Javac()
                .options("-Xlint:all,-path", "-encoding", "US-ASCII")
                .run(unnamed, MODEL.formatted(2), "/** Models. */ package demo;")
                .problems())
        .isEmpty();
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private abstract static class Companion extends AbstractProcessor {
    @Override
    public SourceVersion getSupportedSourceVersion() {
      return SourceVersion.latestSupported();
    }
  }

  @SupportedAnnotationTypes("*")
  private static final class SizesGenerator extends Companion {
    private boolean done;

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      if (!done) {
        done = true;
        try (Writer out = processingEnv.getFiler().createSourceFile("demo.Sizes").openWriter()) {
          out.write("package demo; class Sizes { static final int UNITS = 37; }");
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return false;
    }
  }

  /** Hides javac's environment behind a proxy, as an IDE does. */
  @SupportedAnnotationTypes("*")
  private static final class Wrapping extends Companion {
    private final Processor lockstep = new LockstepProcessor();

    private record Forwarding(ProcessingEnvironment delegate) implements InvocationHandler {
      @Override
      public Object invoke(Object self, Method method, Object[] arguments) throws Exception {
        return method.invoke(delegate, arguments);
      }
    }

    @Override
    public synchronized void init(ProcessingEnvironment environment) {
      super.init(environment);
      lockstep.init(proxy(ProcessingEnvironment.class, new Forwarding(environment)));
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      lockstep.process(annotations, round);
      return false;
    }
  }
}
