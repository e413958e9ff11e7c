package dev.lockstep.kernels.internal.cuda.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.Step;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The compiler makes both devices implement each operation; this keeps either from evading it. */
class BothBackEndsTest {
  static Stream<Method> operations() {
    return Stream.of(Device.class.getDeclaredMethods())
        .filter(method -> method.getReturnType() == void.class);
  }

  @ParameterizedTest
  @MethodSource("operations")
  void anOperationHasNoDefaultAndGivesTheGpuWork(Method operation) {
    List<Operation> recorded =
        new Recorder(1, false).record(stepThatCalls(operation), Pass.PREDICT);

    assertThat(Modifier.isAbstract(operation.getModifiers())).isTrue();
    assertThat(recorded).isNotEmpty();
  }

  private static Step stepThatCalls(Method operation) {
    Step.Factory factory =
        (layout, values) -> {
          Object[] arguments =
              Stream.of(operation.getParameterTypes()).map(type -> sample(type, layout)).toArray();
          return (Step)
              Proxy.newProxyInstance(
                  Step.class.getClassLoader(),
                  new Class<?>[] {Step.class},
                  (step, pass, device) -> operation.invoke(device[0], arguments));
        };
    return Layout.plan(factory, name -> 1, 1).step();
  }

  /** Recording looks at nothing but the buffers, so all else may be zero or null. */
  private static Object sample(Class<?> type, Layout layout) {
    return type == Buffer.class
        ? layout.perExample(1, 0, 0)
        : Array.get(Array.newInstance(type, 1), 0);
  }
}
