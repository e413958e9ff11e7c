package dev.lockstep.kernels.internal.cpu;

/** Moves between a lane of elements and a lane with one value for each row. */
final class Rows {
  private Rows() {}

  static void spread(float[] perRow, float[] lane, int rows, int width) {
    for (int row = rows - 1; row >= 0; row--) {
      float value = perRow[row];
      for (int i = row * width; i < (row + 1) * width; i++) {
        lane[i] = value;
      }
    }
  }

  static void sums(float[] lane, float[] perRow, int rows, int width) {
    for (int row = 0; row < rows; row++) {
      double sum = 0;
      for (int i = row * width; i < (row + 1) * width; i++) {
        sum += lane[i];
      }
      perRow[row] = (float) sum;
    }
  }

  static void maxima(float[] lane, float[] perRow, int rows, int width) {
    for (int row = 0; row < rows; row++) {
      float max = Float.NEGATIVE_INFINITY;
      for (int i = row * width; i < (row + 1) * width; i++) {
        max = Math.max(max, lane[i]);
      }
      perRow[row] = max;
    }
  }
}
