package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import dev.lockstep.kernels.internal.cuda.driver.Format;
import dev.lockstep.kernels.internal.cuda.libraries.Convolution;
import dev.lockstep.kernels.internal.cuda.libraries.Direction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The three directions of a convolution. A tensor that cuDNN cannot take as it lies, in its format,
 * its order or its padding, passes through a copy. What cuDNN cannot do at all is left to {@link
 * DirectConvolutions}.
 */
final class Convolutions {
  /** One of the three tensors: how it lies in the arena, and how cuDNN wants it. */
  private record Operand(Buffer buffer, Arrangement own, Arrangement wanted) {}

  private final Script script;
  private final Window window;
  private final Window symmetric;

  Convolutions(Script script, Window window) {
    this.script = script;
    this.window = Windows.withRank(window, 2);
    this.symmetric = Windows.symmetric(this.window);
  }

  /** Takes each tensor or its gradient, and writes the one that the direction names. */
  void convolve(Direction direction, Buffer input, Buffer kernel, Buffer output) {
    int result =
        List.of(Direction.TO_INPUT, Direction.TO_KERNEL, Direction.FORWARD).indexOf(direction);
    if (script.rows == 0) {
      script.clear(script.tensor(List.of(input, kernel, output).get(result)));
      return;
    }
    for (Arrangement large : List.of(input(symmetric, true), output(true))) {
      int unused = Products.size(large.count());
    }
    Optional<Convolution> planned = plan(direction);
    if (planned.isEmpty()) {
      script.station.dnn().reportUnsupported(direction, window);
      new DirectConvolutions(script, window)
          .convolve(direction, script.tensor(input), script.tensor(kernel), script.tensor(output));
      return;
    }
    Convolution convolution = planned.get();
    boolean last = convolution.problem().channelsLast();
    List<Operand> operands =
        List.of(
            new Operand(input, input(window, true), input(symmetric, last)),
            new Operand(kernel, kerasKernel(), kernel(last)),
            new Operand(output, output(true), output(last)));
    run(convolution, operands, operands.get(result));
  }

  /** Not every shape has a repeatable algorithm in 16 bits, or with the channels last. */
  private Optional<Convolution> plan(Direction direction) {
    long limit = script.station.settings.workspaceLimit();
    for (Format format : List.of(script.narrow(), Format.FLOAT32)) {
      for (boolean channelsLast : List.of(true, false)) {
        var problem =
            new Convolution.Problem(direction, symmetric, script.rows, format, channelsLast);
        Optional<Convolution> planned =
            Convolution.plan(script.station.dnn(), problem, limit, script.resources);
        if (planned.isPresent()) {
          return planned;
        }
      }
    }
    return Optional.empty();
  }

  private void run(Convolution convolution, List<Operand> operands, Operand result) {
    Format format = convolution.problem().format();
    Tensor target = script.tensor(result.buffer());
    boolean direct = fits(result, format);
    Tensor written = direct ? target : script.temporary(result.wanted().count(), format);
    List<Tensor> tensors =
        operands.stream()
            .map(operand -> operand.equals(result) ? written : staged(operand, format))
            .toList();
    Region workspace = script.station.scratch.take(convolution.workspace());
    Tensor x = tensors.get(0);
    Tensor w = tensors.get(1);
    Tensor y = tensors.get(2);
    script.call(
        tensors,
        () -> convolution.run(x.address(), w.address(), y.address(), workspace.address()),
        () -> convolution.tryOut(x.address(), w.address(), y.address(), workspace.address()));
    if (!direct) {
      result.wanted().copy(script, written, result.own(), target);
    }
  }

  private boolean fits(Operand operand, Format format) {
    return script.tensor(operand.buffer()).format() == format
        && operand.own().matches(operand.wanted());
  }

  private Tensor staged(Operand operand, Format format) {
    Tensor tensor = script.tensor(operand.buffer());
    if (fits(operand, format)) {
      return tensor;
    }
    Arrangement wanted = operand.wanted();
    return script.copyOf(
        operand.buffer(),
        wanted,
        wanted.count(),
        format,
        copy -> operand.own().copy(script, tensor, wanted, copy));
  }

  /** The input of {@code view}, which may hold some of the window's padding. */
  private Arrangement input(Window view, boolean channelsLast) {
    List<Long> starts = new ArrayList<>(List.of(0L, 0L));
    for (int axis = 0; axis < view.axes().size(); axis++) {
      starts.add(view.axes().get(axis).padding() - window.axes().get(axis).padding());
    }
    return new Arrangement(
        sizes(script.rows, view.channels(), view, Axis::input), starts, order(channelsLast));
  }

  private Arrangement output(boolean channelsLast) {
    return whole(sizes(script.rows, window.filters(), window, Axis::output), order(channelsLast));
  }

  private Arrangement kernel(boolean channelsLast) {
    return whole(
        sizes(window.filters(), window.channels() / window.groups(), window, Axis::kernel),
        order(channelsLast));
  }

  /** Keras has the filters last, where cuDNN has them first. */
  private Arrangement kerasKernel() {
    List<Integer> order = order(true);
    Collections.rotate(order, -1);
    return whole(kernel(true).sizes(), order);
  }

  private static Arrangement whole(List<Long> sizes, List<Integer> order) {
    return new Arrangement(sizes, Collections.nCopies(sizes.size(), 0L), order);
  }

  /** Axis 0 is the examples or the filters, 1 the channels, and the window's follow. */
  private List<Integer> order(boolean channelsLast) {
    List<Integer> order =
        new ArrayList<>(IntStream.range(0, window.axes().size() + 2).boxed().toList());
    if (channelsLast) {
      Collections.rotate(order.subList(1, order.size()), -1);
    }
    return order;
  }

  private static List<Long> sizes(long first, long second, Window of, ToLongFunction<Axis> size) {
    return LongStream.concat(LongStream.of(first, second), of.axes().stream().mapToLong(size))
        .boxed()
        .toList();
  }
}
