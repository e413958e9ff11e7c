package dev.lockstep.kernels;

import java.util.Arrays;
import java.util.List;

/** The place of a float tensor, which is the same in every replica's arena. */
public final class Buffer {
  private final String name;
  private final boolean batched;
  private final List<Long> shape;
  private long elements;
  private long offset;

  Buffer(String name, boolean batched, long... shape) {
    this.name = name;
    this.batched = batched;
    this.shape = Arrays.stream(shape).boxed().toList();
    this.elements = Arrays.stream(shape).reduce(1, Math::multiplyExact);
  }

  /** The name of an input, output or weight; empty for an intermediate value. */
  public String name() {
    return name;
  }

  /** Whether there is one such tensor for each example. */
  public boolean batched() {
    return batched;
  }

  /** The axes of an input, output or weight, without the batch axis. */
  public List<Long> shape() {
    return shape;
  }

  /** The elements for one example, or in all if this is not batched. */
  public long elements() {
    return elements;
  }

  /** The elements in use on a replica that holds {@code rows} examples. */
  public long count(int rows) {
    return batched ? Math.multiplyExact(elements, rows) : elements;
  }

  /** Where this starts, in floats from the start of the arena. */
  public long offset() {
    return offset;
  }

  void place(long start) {
    offset = start;
  }

  void cover(long start, long length) {
    offset = start;
    elements = length;
  }
}
