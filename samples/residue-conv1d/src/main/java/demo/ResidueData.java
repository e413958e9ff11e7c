package demo;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/**
 * Writes a CSV file: a residue pair, 565 numbers near their class's centre, ten one-hot columns.
 */
public final class ResidueData {
  private static final String RESIDUES = "ACDEFGHIKLMNPQRSTVWY";
  private static final int NUMBERS = 565;
  private static final int CLASSES = 10;

  private ResidueData() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("\\d{1,9}")) {
      System.err.println("usage: ResidueData FILE.csv ROWS");
      System.exit(2);
    }
    write(Path.of(args[0]), Integer.parseInt(args[1]));
  }

  static void write(Path file, int rows) throws IOException {
    Random random = new Random(1);
    double[][] centres = new double[CLASSES][];
    Arrays.setAll(centres, label -> random.doubles(NUMBERS, -1, 1).toArray());
    try (Writer out = Files.newBufferedWriter(file)) {
      writeHeader(out);
      for (int row = 0; row < rows; row++) {
        int label = random.nextInt(CLASSES);
        out.append(residue(random)).append(residue(random));
        for (double centre : centres[label]) {
          out.write("," + Math.round(1000 * (centre + random.nextGaussian())) / 1000.0);
        }
        for (int column = 0; column < CLASSES; column++) {
          out.write(column == label ? ",1" : ",0");
        }
        out.write("\n");
      }
    }
  }

  private static void writeHeader(Writer out) throws IOException {
    out.write("pair");
    for (int column = 0; column < NUMBERS; column++) {
      out.write(",f" + column);
    }
    for (int column = 0; column < CLASSES; column++) {
      out.write(",class" + column);
    }
    out.write("\n");
  }

  private static char residue(Random random) {
    return RESIDUES.charAt(random.nextInt(RESIDUES.length()));
  }
}
