package demo;

import java.util.SplittableRandom;

/** Patterns, which are photographed in random colours, at a random angle and distance. */
enum Fabric {
  STRIPES,
  CHECKS,
  DOTS,
  WAVES,
  PLAIN,
  GRID,
  RINGS,
  PINSTRIPES;

  /** Red, green and blue for each pixel, from 0 to 1. */
  float[] photograph(int side, SplittableRandom random) {
    double angle = random.nextDouble(Math.PI);
    double frequency = random.nextDouble(3.5, 5.5) * 2 * Math.PI / side;
    double cos = frequency * Math.cos(angle);
    double sin = frequency * Math.sin(angle);
    double[] shift = random.doubles(2, 0, 2 * Math.PI).toArray();
    double[] ink = random.doubles(3, 0.05, 0.4).toArray();
    double[] cloth = random.doubles(3, 0.6, 0.95).toArray();
    float[] pixels = new float[side * side * 3];
    for (int y = 0, at = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        double u = shift[0] + x * cos + y * sin;
        double v = shift[1] + y * cos - x * sin;
        for (double colour : isInked(u, v) ? ink : cloth) {
          pixels[at++] = (float) (colour + random.nextDouble(-0.05, 0.05));
        }
      }
    }
    return pixels;
  }

  private boolean isInked(double u, double v) {
    return switch (this) {
      case STRIPES -> Math.cos(u) > 0;
      case CHECKS -> Math.cos(u) * Math.cos(v) > 0;
      case DOTS -> Math.cos(u) + Math.cos(v) > 1;
      case WAVES -> Math.cos(u + 1.5 * Math.sin(v)) > 0;
      case PLAIN -> false;
      case GRID -> Math.max(Math.cos(u), Math.cos(v)) > 0.8;
      case RINGS -> Math.abs(Math.cos(u) + Math.cos(v) - 0.7) < 0.4;
      case PINSTRIPES -> Math.cos(2 * u) > 0.6;
    };
  }
}
