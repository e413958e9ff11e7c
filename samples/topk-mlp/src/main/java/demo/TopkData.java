package demo;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** Writes a CSV file in which each row is its class's centre plus noise, then the class's name. */
public final class TopkData {
  private TopkData() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 4
        || !Arrays.stream(args).skip(1).allMatch(n -> n.matches("[1-9]\\d{0,8}"))) {
      System.err.println("usage: TopkData FILE.csv ROWS FEATURES CLASSES");
      System.exit(2);
    }
    int[] sizes = Arrays.stream(args).skip(1).mapToInt(Integer::parseInt).toArray();
    write(Path.of(args[0]), sizes[0], sizes[1], sizes[2]);
  }

  static void write(Path file, int rows, int features, int classes) throws IOException {
    Random random = new Random(1);
    double[][] centres = new double[classes][];
    Arrays.setAll(centres, label -> random.doubles(features, -1, 1).toArray());
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int feature = 0; feature < features; feature++) {
        out.write("f" + feature + ",");
      }
      out.write("label\n");
      for (int row = 0; row < rows; row++) {
        int label = row % classes;
        for (double centre : centres[label]) {
          out.write(Math.round(1000 * (centre + random.nextGaussian())) / 1000.0 + ",");
        }
        out.write("class-" + label + "\n");
      }
    }
  }
}
