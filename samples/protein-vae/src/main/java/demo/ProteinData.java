package demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** Writes a {@code .npy} file of one-hot sequences, each a mutant of one of a few ancestors. */
public final class ProteinData {
  private static final int LETTERS = ProteinVae.LETTERS;
  private static final int ANCESTORS = 8;
  private static final double MUTATION_RATE = 0.1;
  private static final int HEADER_BYTES = 128;

  private ProteinData() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("\\d{1,9}")) {
      System.err.println("usage: ProteinData FILE.npy SEQUENCES");
      System.exit(2);
    }
    write(Path.of(args[0]), Integer.parseInt(args[1]), 600);
  }

  static void write(Path file, int count, int length) throws IOException {
    Random random = new Random(1);
    int[][] ancestors = new int[ANCESTORS][];
    Arrays.setAll(ancestors, family -> random.ints(length, 0, LETTERS).toArray());
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      out.write(header(count, length));
      for (int i = 0; i < count; i++) {
        out.write(mutant(ancestors[random.nextInt(ANCESTORS)], random));
      }
    }
  }

  private static byte[] mutant(int[] ancestor, Random random) {
    byte[] bytes = new byte[ancestor.length * LETTERS * Float.BYTES];
    FloatBuffer oneHot = littleEndian(bytes).asFloatBuffer();
    for (int position = 0; position < ancestor.length; position++) {
      boolean mutated = random.nextDouble() < MUTATION_RATE;
      int letter = mutated ? random.nextInt(LETTERS) : ancestor[position];
      oneHot.put(position * LETTERS + letter, 1);
    }
    return bytes;
  }

  private static byte[] header(int count, int length) {
    String shape = "(" + count + ", " + length + ", " + LETTERS + ")";
    String fields = "{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}";
    byte[] bytes = new byte[HEADER_BYTES];
    ByteBuffer header = littleEndian(bytes).put("\u0093NUMPY\1\0".getBytes(ISO_8859_1));
    header.putShort((short) (header.remaining() - Short.BYTES));
    String padding = " ".repeat(header.remaining() - fields.length() - 1) + "\n";
    header.put((fields + padding).getBytes(ISO_8859_1));
    return bytes;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
