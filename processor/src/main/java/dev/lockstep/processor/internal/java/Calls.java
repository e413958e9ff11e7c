package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.CodeBlock;
import dev.lockstep.processor.internal.fusion.Instruction.Call;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Shape;
import dev.lockstep.processor.internal.graph.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Writes the calls of a device's own operations. */
record Calls(Declarations shared, Function<Node, String> buffers) {
  List<CodeBlock> write(Call call) {
    Node node = call.node();
    if (!(node.op() instanceof Op.Concat)) {
      List<String> words = new ArrayList<>(head(node));
      call.reads().forEach(tensor -> words.add(buffers.apply(tensor)));
      call.writes().forEach(tensor -> words.add(buffers.apply(tensor)));
      return List.of(statement(words));
    }
    List<CodeBlock> inserts = new ArrayList<>();
    Size column = Size.of(0);
    for (int part = 0; part < node.inputs().size(); part++) {
      Size width = node.input(part).shape().channels();
      String from = buffers.apply(call.reads().get(part));
      inserts.add(
          statement(
              List.of(
                  "insert", shared.java(column), shared.java(width), from, buffers.apply(node))));
      column = column.plus(width);
    }
    return inserts;
  }

  /** The method's name, and its arguments before the tensors. */
  private List<String> head(Node node) {
    Op op = node.op();
    Size channels = node.shape().channels();
    if (op instanceof Op.Product product) {
      Shape input = product.direction() == Op.Direction.TO_INPUT ? node.shape() : shape(node, 0);
      String sizes = shared.product(node, input, kernel(node, product.direction()));
      return List.of("multiply" + suffix(product.direction()), sizes);
    } else if (op instanceof Op.Convolution convolution) {
      Shape kernel = kernel(node, convolution.direction());
      Size groups = convolution.groups();
      Size inputs = kernel.axes().get(kernel.rank() - 2).times(groups);
      String window = shared.window(node, convolution.window(), inputs, kernel.channels(), groups);
      return List.of("convolve" + suffix(convolution.direction()), window);
    } else if (op instanceof Op.Pool pool) {
      return List.of(
          name(pool.pooling()), shared.window(node, pool.window(), channels, channels, Size.ONE));
    } else if (op instanceof Op.PoolGradient pool) {
      String window = shared.window(node, pool.window(), channels, channels, Size.ONE);
      return List.of(name(pool.pooling()) + "ToInput", window);
    } else if (op instanceof Op.Reduce reduce) {
      return List.of(
          reduce.reduction() == Op.Reduction.SUM ? "sum" : "max",
          shared.java(reduce.span().repeat()),
          shared.java(reduce.span().inner()));
    } else if (op instanceof Op.Slice slice) {
      return List.of("extract", shared.java(slice.from()), shared.java(channels));
    } else if (op instanceof Op.Gather gather) {
      return List.of("gather" + suffix(gather.direction()), shared.java(channels));
    } else if (op instanceof Op.Warp warp) {
      List<Size> image = node.shape().axes();
      return List.of(
          "warp" + suffix(warp.direction()), shared.java(image.get(0)), shared.java(image.get(1)));
    } else if (op instanceof Op.Histogram histogram) {
      return List.of("count", shared.histogram(histogram));
    } else if (op instanceof Op.AllReduce) {
      return List.of("allReduce");
    }
    throw new IllegalArgumentException("no device operation for " + node);
  }

  private static Shape kernel(Node node, Op.Direction direction) {
    return direction == Op.Direction.TO_KERNEL ? node.shape() : shape(node, 1);
  }

  private static Shape shape(Node node, int input) {
    return node.input(input).shape();
  }

  private static String suffix(Op.Direction direction) {
    return switch (direction) {
      case FORWARD -> "";
      case TO_INPUT -> "ToInput";
      case TO_KERNEL -> "ToKernel";
    };
  }

  private static String name(Op.Pooling pooling) {
    return pooling == Op.Pooling.MAX ? "maxPool" : "averagePool";
  }

  private static CodeBlock statement(List<String> words) {
    return Methods.statement(
        "device.$L($L)", words.get(0), Methods.arguments(words.subList(1, words.size())));
  }
}
