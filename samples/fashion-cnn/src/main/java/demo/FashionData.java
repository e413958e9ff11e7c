package demo;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.zip.GZIPOutputStream;

/** Writes IDX files like Fashion-MNIST's, of noisy stripes whose angle is the class. */
public final class FashionData {
  private static final int SIDE = 28;
  private static final int CLASSES = 10;
  private static final int UNSIGNED_BYTES = 0x0800;

  private FashionData() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("\\d{1,9}")) {
      System.err.println("usage: FashionData FOLDER IMAGES");
      System.exit(2);
    }
    write(Files.createDirectories(Path.of(args[0])), Integer.parseInt(args[1]));
  }

  static void write(Path folder, int count) throws IOException {
    Random random = new Random(1);
    try (var images = open(folder.resolve("stripes-images-idx3-ubyte.gz"), count, SIDE, SIDE);
        var labels = open(folder.resolve("stripes-labels-idx1-ubyte.gz"), count)) {
      for (int i = 0; i < count; i++) {
        int label = random.nextInt(CLASSES);
        labels.write(label);
        images.write(stripes(Math.PI * label / CLASSES, random));
      }
    }
  }

  private static byte[] stripes(double angle, Random random) {
    byte[] pixels = new byte[SIDE * SIDE];
    double phase = random.nextDouble(2 * Math.PI);
    for (int y = 0; y < SIDE; y++) {
      for (int x = 0; x < SIDE; x++) {
        double wave = Math.sin(phase + x * Math.cos(angle) + y * Math.sin(angle));
        pixels[y * SIDE + x] = (byte) (int) (128 + 80 * wave + random.nextInt(-40, 40));
      }
    }
    return pixels;
  }

  private static DataOutputStream open(Path file, int... shape) throws IOException {
    var out =
        new DataOutputStream(
            new BufferedOutputStream(new GZIPOutputStream(Files.newOutputStream(file))));
    out.writeInt(UNSIGNED_BYTES + shape.length);
    for (int size : shape) {
      out.writeInt(size);
    }
    return out;
  }
}
