package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.memory.Arena;
import java.util.Arrays;

/** Resamples images bilinearly, or spreads their gradient back. A thread takes whole images. */
final class Warps {
  private static final int MOTIONS = 5;

  private final Worker worker;
  private final CpuTile tile;
  private final float[] motion = new float[MOTIONS];
  private int height;
  private int width;
  private int channels;

  Warps(Worker worker, CpuTile tile) {
    this.worker = worker;
    this.tile = tile;
  }

  void run(boolean forward, int height, int width, Buffer from, Buffer motions, Buffer to) {
    int size = Math.toIntExact(from.elements());
    this.height = height;
    this.width = width;
    this.channels = size / (height * width);
    Arena arena = worker.arena;
    float[] given = tile.scratch(0, size);
    float[] result = tile.scratch(1, size);
    long end = worker.share.end(worker.rows());
    for (long image = worker.share.start(worker.rows()); image < end; image++) {
      arena.read(motions.offset() + image * MOTIONS, motion, 0, MOTIONS);
      arena.read(from.offset() + image * size, given, 0, size);
      Arrays.fill(result, 0, size, 0);
      resample(forward, given, result);
      arena.write(to.offset() + image * size, result, 0, size);
    }
    worker.meet();
  }

  private void resample(boolean forward, float[] given, float[] result) {
    float cosine = (float) StrictMath.cos(2 * Math.PI * motion[0]);
    float sine = (float) StrictMath.sin(2 * Math.PI * motion[0]);
    float middleX = 0.5f * (width - 1);
    float middleY = 0.5f * (height - 1);
    for (int row = 0; row < height; row++) {
      float v = (row - middleY) * motion[2];
      for (int column = 0; column < width; column++) {
        float u = (column - middleX) * motion[1];
        float x = middleX + cosine * u - sine * v - motion[3];
        float y = middleY + sine * u + cosine * v - motion[4];
        blend(forward, x, y, (row * width + column) * channels, given, result);
      }
    }
  }

  /** Links one pixel of the output with the four of the input around a point. */
  private void blend(boolean forward, float x, float y, int pixel, float[] given, float[] result) {
    int left = (int) Math.floor(x);
    int top = (int) Math.floor(y);
    float across = x - left;
    float down = y - top;
    for (int corner = 0; corner < 4; corner++) {
      float share = (corner % 2 == 1 ? across : 1 - across) * (corner >= 2 ? down : 1 - down);
      int tap =
          (reflect(top + corner / 2, height) * width + reflect(left + corner % 2, width))
              * channels;
      int from = forward ? tap : pixel;
      int to = forward ? pixel : tap;
      for (int channel = 0; channel < channels; channel++) {
        result[to + channel] += share * given[from + channel];
      }
    }
  }

  /** Mirrors at the edges: b a | a b c | c b. */
  private static int reflect(int at, int size) {
    int folded = at >= 0 && at < size ? at : Math.floorMod(at, 2 * size);
    return folded < size ? folded : 2 * size - 1 - folded;
  }
}
