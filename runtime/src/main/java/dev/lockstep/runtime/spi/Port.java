package dev.lockstep.runtime.spi;

import java.util.Arrays;
import java.util.List;

/**
 * An input or a label, as the data must fill it.
 *
 * @param classes how many classes its values index, or 0 if they are no indices
 * @param probabilities whether its values are the target of a cross-entropy
 * @param firstClass the number that the data gives to class 0
 */
public record Port(
    String name,
    boolean label,
    List<Integer> shape,
    int classes,
    boolean probabilities,
    int firstClass) {
  /** Stands for the size that the data gives to {@code FEATURES}. */
  public static final int FEATURES = -1;

  /** Stands for the size that the data gives to {@code CLASSES}. */
  public static final int CLASSES = -2;

  /** An input of numbers. */
  public static Port input(String name, int... shape) {
    return new Port(name, false, Arrays.stream(shape).boxed().toList(), 0, false, 0);
  }

  /** A label of numbers. */
  public static Port label(String name, int... shape) {
    return new Port(name, true, Arrays.stream(shape).boxed().toList(), 0, false, 0);
  }

  /** This port, holding indices below {@code count}. */
  public Port ofIndices(int count) {
    return new Port(name, label, shape, count, false, firstClass);
  }

  /** This port, holding probabilities. */
  public Port ofProbabilities() {
    return new Port(name, label, shape, 0, true, firstClass);
  }

  /** This port, with classes that the data counts from {@code first}. */
  public Port countingFrom(int first) {
    return new Port(name, label, shape, classes, probabilities, first);
  }
}
