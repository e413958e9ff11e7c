package dev.lockstep.processor.internal.gradients;

import static dev.lockstep.processor.internal.graph.Elementwise.*;

import dev.lockstep.processor.internal.graph.Composites;
import dev.lockstep.processor.internal.graph.Elementwise;
import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Op.Direction;
import dev.lockstep.processor.internal.graph.Op.Reduction;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Span;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The derivative of each primitive: from the gradient {@code g} of {@code y} to its inputs'. */
record Rules(Graph graph, Node y, Node g) {
  static boolean flowsTo(Node node, int input) {
    if (node.op() instanceof Op.Apply apply) {
      return switch (apply.function()) {
        case GREATER, EQUAL, POSITIVE, NON_ZERO, SIGN -> false;
        case SELECT -> input > 0;
        case POW -> input == 0;
        default -> true;
      };
    }
    if (node.op() instanceof Op.Gather) {
      return input == 1;
    }
    return (node.op() instanceof Op.Standardize || node.op() instanceof Op.Warp)
        ? input == 0
        : !(node.op() instanceof Op.StopGradient);
  }

  Node toInput(int input) {
    Op op = y.op();
    Node x = y.input(input);
    if (op instanceof Op.Apply apply) {
      return elementwise(apply.function(), input);
    } else if (op instanceof Op.Reshape) {
      return graph.reshape(g, x.shape().axes());
    } else if (op instanceof Op.Broadcast broadcast) {
      return like(x, new Op.Reduce(Reduction.SUM, broadcast.span()), g);
    } else if (op instanceof Op.Reduce reduce) {
      return reduce.reduction() == Reduction.SUM
          ? like(x, new Op.Broadcast(reduce.span()), g)
          : maximum(x, reduce.span());
    } else if (op instanceof Op.Standardize) {
      return standardize();
    } else if (op instanceof Op.Product) {
      return bilinear(input, Op.Product::new);
    } else if (op instanceof Op.Convolution convolution) {
      Function<Direction, Op> turned =
          direction -> new Op.Convolution(direction, convolution.window(), convolution.groups());
      return convolution.direction() == Direction.FORWARD
          ? bilinear(input, turned)
          : transposed(input, turned);
    } else if (op instanceof Op.Gather) {
      return bilinear(input, Op.Gather::new);
    } else if (op instanceof Op.Warp) {
      return bilinear(input, Op.Warp::new);
    } else if (op instanceof Op.Pool pool) {
      Op gradient = new Op.PoolGradient(pool.pooling(), pool.window());
      return pool.pooling() == Op.Pooling.MAX
          ? like(x, gradient, g, like(y, new Op.Winners(), y))
          : like(x, gradient, g);
    } else if (op instanceof Op.Concat) {
      Size from =
          y.inputs().subList(0, input).stream()
              .map(part -> part.shape().channels())
              .reduce(Size.of(0), Size::plus);
      return like(x, new Op.Slice(from), g);
    } else if (op instanceof Op.Slice slice) {
      Size after = x.shape().channels().minus(slice.from()).minus(y.shape().channels());
      return graph.concat(
          Stream.of(zeros(slice.from()), g, zeros(after))
              .filter(part -> !part.shape().channels().equals(Size.of(0)))
              .toList());
    }
    throw new IllegalArgumentException("no gradient for " + y);
  }

  private Node zeros(Size channels) {
    return graph.broadcast(number(0), y.shape().withChannels(channels));
  }

  private Node elementwise(Elementwise function, int input) {
    Node x = y.input(input);
    boolean first = input == 0;
    return switch (function) {
      case ADD -> g;
      case SUBTRACT -> first ? g : graph.apply(NEGATE, g);
      case MULTIPLY -> times(y.input(1 - input));
      case DIVIDE -> first ? over(y.input(1)) : graph.apply(NEGATE, times(graph.divide(y, x)));
      case MAX -> chosen(first, graph.subtract(y.input(1), y.input(0)));
      case MIN -> chosen(first, graph.subtract(y.input(0), y.input(1)));
      case POW -> {
        Node lowered = graph.subtract(y.input(1), number(1));
        yield times(graph.multiply(y.input(1), graph.apply(POW, x, lowered)));
      }
      case SELECT ->
          input == 1
              ? graph.apply(SELECT, y.input(0), g, number(0))
              : graph.apply(SELECT, y.input(0), number(0), g);
      case NEGATE -> graph.apply(NEGATE, g);
      case ABS -> times(graph.apply(SIGN, x));
      case SQRT -> over(graph.multiply(y, number(2)));
      case EXP -> times(y);
      case EXPM1 -> times(graph.add(y, number(1)));
      case LOG -> over(x);
      case TANH -> times(oneMinus(graph.multiply(y, y)));
      case SIGMOID -> times(graph.multiply(y, oneMinus(y)));
      case SOFTPLUS -> times(graph.apply(SIGMOID, x));
      case ERF -> {
        Node bell = graph.apply(EXP, graph.apply(NEGATE, graph.multiply(x, x)));
        yield times(graph.multiply(bell, number(2 / Math.sqrt(Math.PI))));
      }
      case RELU -> times(graph.apply(NON_ZERO, y));
      case GREATER, EQUAL, POSITIVE, NON_ZERO, SIGN ->
          throw new IllegalArgumentException(function + " is flat");
    };
  }

  /** The second operand is taken where its lead is positive, and the first elsewhere. */
  private Node chosen(boolean first, Node lead) {
    Node second = graph.apply(POSITIVE, lead);
    return times(first ? oneMinus(second) : second);
  }

  private Node maximum(Node x, Span span) {
    Op broadcast = new Op.Broadcast(span);
    Node isMaximum = graph.apply(EQUAL, x, like(x, broadcast, y));
    Node ties = like(y, new Op.Reduce(Reduction.SUM, span), isMaximum);
    return graph.multiply(isMaximum, like(x, broadcast, over(ties)));
  }

  /** {@code scale * (g - mean(g) - y * mean(g * y))}, with the means taken as in the forward. */
  private Node standardize() {
    Node shift = Composites.batchMean(graph, g);
    Node slope = Composites.batchMean(graph, times(y));
    Node centred = graph.subtract(graph.subtract(g, shift), graph.multiply(y, slope));
    return graph.multiply(centred, y.input(2));
  }

  private Node bilinear(int input, Function<Direction, Op> op) {
    return input == 0
        ? like(y.input(0), op.apply(Direction.TO_INPUT), g, y.input(1))
        : like(y.input(1), op.apply(Direction.TO_KERNEL), y.input(0), g);
  }

  /** A transposed operation has its input and its output in each other's places. */
  private Node transposed(int input, Function<Direction, Op> op) {
    return input == 0
        ? like(y.input(0), op.apply(Direction.FORWARD), g, y.input(1))
        : like(y.input(1), op.apply(Direction.TO_KERNEL), g, y.input(0));
  }

  private Node like(Node shaped, Op op, Node... inputs) {
    return graph.node(op, List.of(inputs), shaped.shape());
  }

  private Node times(Node factor) {
    return graph.multiply(g, factor);
  }

  private Node over(Node divisor) {
    return graph.divide(g, divisor);
  }

  private Node oneMinus(Node x) {
    return graph.subtract(number(1), x);
  }

  private Node number(double value) {
    return graph.constant(value);
  }
}
