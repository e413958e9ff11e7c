package dev.lockstep.tests.harness;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/** A row-major array with a shape. Two are equal when their shapes and bits are. */
public final class Floats {
  private final int[] shape;
  private final float[] values;

  public Floats(float[] values, int... shape) {
    if (values.length != count(shape)) {
      throw new IllegalArgumentException(values.length + " values for " + Arrays.toString(shape));
    }
    this.shape = shape;
    this.values = values;
  }

  /** Each value is a function of its flat index. */
  public static Floats of(IntToDoubleFunction value, int... shape) {
    float[] values = new float[count(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) value.applyAsDouble(i);
    }
    return new Floats(values, shape);
  }

  public static Floats gaussian(Random random, int... shape) {
    return of(i -> random.nextGaussian(), shape);
  }

  /** Class indices below {@code classes}. */
  public static Floats indices(Random random, int classes, int... shape) {
    return of(i -> random.nextInt(classes), shape);
  }

  static Floats fromBytes(ByteBuffer bytes, int[] shape) {
    float[] values = new float[bytes.remaining() / Float.BYTES];
    bytes.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
    return new Floats(values, shape);
  }

  public int[] shape() {
    return shape;
  }

  /** The values themselves, not a copy. */
  public float[] values() {
    return values;
  }

  byte[] toBytes() {
    var bytes = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asFloatBuffer().put(values);
    return bytes.array();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Floats that
        && Arrays.equals(shape, that.shape)
        && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(shape) + Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    float[] first = Arrays.copyOf(values, Math.min(values.length, 12));
    return Arrays.toString(shape) + " starting " + Arrays.toString(first);
  }

  private static int count(int[] shape) {
    return Arrays.stream(shape).reduce(1, Math::multiplyExact);
  }
}
