package demo;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** Writes a file for each example: columns of tissue, whose class shows in four noisy channels. */
public final class VolumeData {
  private static final int SLICES = 12;
  private static final int LABELLED_SLICES = 8;
  private static final int CHANNELS = 4;
  private static final int CLASSES = 9;
  private static final int COLUMN_WIDTH = 4;

  private VolumeData() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 3 || !Arrays.stream(args).skip(1).allMatch(n -> n.matches("\\d{1,5}"))) {
      System.err.println("usage: VolumeData FOLDER EXAMPLES SIDE");
      System.exit(2);
    }
    Path folder = Files.createDirectories(Path.of(args[0]));
    write(folder, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
  }

  static void write(Path folder, int count, int side) throws IOException {
    Random random = new Random(1);
    for (int example = 0; example < count; example++) {
      int[] slice = classesOfASlice(side, random);
      byte[] labels = new byte[LABELLED_SLICES * slice.length];
      for (int i = 0; i < labels.length; i++) {
        labels[i] = (byte) (slice[i % slice.length] + 1);
      }
      Files.write(
          folder.resolve("volume-" + String.valueOf(100_000 + example).substring(1) + ".npy"),
          PickledPair.of(
              new PickledPair.Array("f4", volume(slice, random), SLICES, side, side, CHANNELS),
              new PickledPair.Array("u1", labels, LABELLED_SLICES, side, side)));
    }
  }

  private static int[] classesOfASlice(int side, Random random) {
    int across = (side + COLUMN_WIDTH - 1) / COLUMN_WIDTH;
    int[] columns = random.ints((long) across * across, 0, CLASSES).toArray();
    int[] slice = new int[side * side];
    Arrays.setAll(slice, i -> columns[i / side / COLUMN_WIDTH * across + i % side / COLUMN_WIDTH]);
    return slice;
  }

  /** Each channel shows one bit of the class. */
  private static byte[] volume(int[] slice, Random random) {
    byte[] bytes = new byte[Math.multiplyExact(slice.length, SLICES * CHANNELS * Float.BYTES)];
    FloatBuffer values = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
    for (int voxel = 0; voxel < SLICES * slice.length; voxel++) {
      for (int channel = 0; channel < CHANNELS; channel++) {
        int bit = (slice[voxel % slice.length] >> channel) & 1;
        values.put(bit + random.nextFloat(-0.5f, 0.5f));
      }
    }
    return bytes;
  }
}
