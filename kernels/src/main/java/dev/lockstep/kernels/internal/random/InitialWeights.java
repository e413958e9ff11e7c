package dev.lockstep.kernels.internal.random;

import dev.lockstep.kernels.Initializer;
import dev.lockstep.kernels.Layout;

/** The values that a weight starts with, which depend on the seed and its name alone. */
public final class InitialWeights {
  /** The standard deviation of a unit normal distribution that is cut off at 2. */
  private static final double TRUNCATED_DEVIATION = 0.8796256610342398;

  private final long key;
  private long drawn;

  private InitialWeights(long key) {
    this.key = key;
  }

  public static float[] of(Layout.Weight weight, long seed) {
    long key = Keys.derive(seed, 1);
    for (char letter : weight.buffer().name().toCharArray()) {
      key = Keys.derive(key, letter);
    }
    InitialWeights source = new InitialWeights(key);
    Initializer initializer = weight.initializer();
    double deviation = Math.sqrt(initializer.amount());
    float[] values = new float[Math.toIntExact(weight.buffer().elements())];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          (float)
              switch (initializer.kind()) {
                case CONSTANT -> initializer.amount();
                case UNIFORM -> (2 * source.uniform() - 1) * Math.sqrt(3) * deviation;
                case NORMAL -> source.normal() * deviation;
                case TRUNCATED_NORMAL -> source.truncated() * deviation / TRUNCATED_DEVIATION;
              };
    }
    return values;
  }

  private double uniform() {
    return ((double) (Keys.derive(key, drawn++) >>> 12) + 0.5) * 0x1p-52;
  }

  private double normal() {
    return Keys.normal(uniform(), uniform());
  }

  private double truncated() {
    double value = normal();
    while (Math.abs(value) > 2) {
      value = normal();
    }
    return value;
  }
}
