package dev.lockstep.runtime.internal.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An input or a label of a model, as the data has to fill it.
 *
 * @param shape one example's shape, in which a dimension may be {@link #FEATURES} or {@link
 *     #CLASSES}
 * @param classes for {@link Kind#INDICES}: how many there are, {@link #CLASSES} or {@link #ANY}
 * @param firstClass the number that the data gives to class 0
 */
public record Field(
    String name, Role role, List<Integer> shape, Kind kind, int classes, int firstClass) {
  /** A size that is learned from the inputs. */
  public static final int FEATURES = -1;

  /** A size that is learned from the labels. */
  public static final int CLASSES = -2;

  /** A class count that the model leaves open. */
  public static final int ANY = 0;

  /** Whether a field is needed to predict. */
  public enum Role {
    INPUT,
    LABEL
  }

  /** Which values a field accepts. */
  public enum Kind {
    /** Any finite number. */
    NUMBERS,
    /** Class indices or token ids. */
    INDICES,
    /** Numbers from 0 to 1: binary, one-hot or soft labels. */
    PROBABILITIES
  }

  public Field {
    shape = List.copyOf(shape);
  }

  public static Field input(String name, Integer... shape) {
    return new Field(name, Role.INPUT, List.of(shape), Kind.NUMBERS, ANY, 0);
  }

  public static Field label(String name, Kind kind, Integer... shape) {
    return new Field(name, Role.LABEL, List.of(shape), kind, ANY, 0);
  }

  /** This field as one of indices below {@code classes}. */
  public Field withClasses(int classes) {
    return new Field(name, role, shape, Kind.INDICES, classes, firstClass);
  }

  public Field withFirstClass(int firstClass) {
    return new Field(name, role, shape, kind, classes, firstClass);
  }

  public Field withShape(List<Integer> shape) {
    return new Field(name, role, shape, kind, classes, firstClass);
  }

  public boolean isLabel() {
    return role == Role.LABEL;
  }

  /** Whether every dimension is known. */
  public boolean isSized() {
    return !shape.contains(FEATURES) && !shape.contains(CLASSES);
  }

  /** Whether this is one value for each class, so that a single class can stand for it. */
  public boolean isOneHot() {
    return isLabel() && kind == Kind.PROBABILITIES && shape.size() == 1 && shape.get(0) != 1;
  }

  /** The number of values in one example, counting an unknown dimension as 1. */
  public int width() {
    int width = 1;
    for (int dimension : shape) {
      width = Math.multiplyExact(width, Math.max(dimension, 1));
    }
    return width;
  }

  /** The width of each field. */
  public static int[] widths(List<Field> fields) {
    return fields.stream().mapToInt(Field::width).toArray();
  }

  /** The field as messages name it: {@code input pixels (8, 8, 1)}. */
  public String describe() {
    String title = (isLabel() ? "label " : "input ") + name;
    return shape.isEmpty() ? title : title + " " + Words.shape(shape);
  }

  /** Linking a record's own method takes a twentieth of a small trainer's start. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Field field && parts().equals(field.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return List.of(name, role, shape, kind, classes, firstClass);
  }
}
