package dev.lockstep.kernels.internal.cuda.script;

import java.util.List;

/**
 * How a tensor of up to five axes lies in memory.
 *
 * @param sizes by axis, which all arrangements of one tensor number alike
 * @param starts where each axis begins, relative to the tensor itself; below 0 for padding
 * @param order the axes from the outermost to the innermost
 */
record Arrangement(List<Long> sizes, List<Long> starts, List<Integer> order) {
  private static final int RANK = 5;

  long count() {
    return sizes.stream().reduce(1L, Math::multiplyExact);
  }

  /** Whether the elements are the same and in the same places. */
  boolean matches(Arrangement other) {
    return sizes.equals(other.sizes)
        && starts.equals(other.starts)
        && longAxes().equals(other.longAxes());
  }

  /** Fills {@code to}, which lies like {@code target}, from a tensor that lies like this. */
  void copy(Script script, Tensor from, Arrangement target, Tensor to) {
    if (matches(target)) {
      script.convert(from, to);
      return;
    }
    Argument view = Argument.of();
    for (int unused = order.size(); unused < RANK; unused++) {
      view = view.and(Argument.of(1, 0, 1, 0));
    }
    for (int axis : target.order) {
      long shift = target.starts.get(axis) - starts.get(axis);
      view = view.and(Argument.of(target.sizes.get(axis), shift, sizes.get(axis), stride(axis)));
    }
    script.forEach("rearrange", to.count(), from, to, Argument.of(to.count()), view);
  }

  private List<Integer> longAxes() {
    return order.stream().filter(axis -> sizes.get(axis) > 1).toList();
  }

  private long stride(int axis) {
    return order.subList(order.indexOf(axis) + 1, order.size()).stream()
        .map(sizes::get)
        .reduce(1L, Math::multiplyExact);
  }
}
