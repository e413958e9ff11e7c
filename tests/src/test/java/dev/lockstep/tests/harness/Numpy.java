package dev.lockstep.tests.harness;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** NumPy's files of float32. It shares no code with the runtime, so that it can check it. */
public final class Numpy {
  private static final String MAGIC = "\u0093NUMPY\1\0";
  private static final int PREFIX = MAGIC.length() + Short.BYTES;

  private Numpy() {}

  public static Floats readNpy(Path file) {
    try {
      return decode(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path writeNpy(Path file, Floats array) {
    try {
      return Files.write(file, encode(array));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Map<String, Floats> readNpz(Path file) {
    Map<String, Floats> arrays = new TreeMap<>();
    try (var zip = new ZipInputStream(Files.newInputStream(file))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        arrays.put(entry.getName().replaceFirst("\\.npy$", ""), decode(zip.readAllBytes()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return arrays;
  }

  public static Path writeNpz(Path file, Map<String, Floats> arrays) {
    try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (var array : new TreeMap<>(arrays).entrySet()) {
        zip.putNextEntry(new ZipEntry(array.getKey() + ".npy"));
        zip.write(encode(array.getValue()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file;
  }

  private static byte[] encode(Floats array) {
    String shape =
        Arrays.stream(array.shape()).mapToObj(size -> size + ",").collect(Collectors.joining(" "));
    String header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + shape + "), }";
    header += " ".repeat(Math.floorMod(-(PREFIX + header.length() + 1), 64)) + "\n";
    byte[] data = array.toBytes();
    return ByteBuffer.allocate(PREFIX + header.length() + data.length)
        .order(LITTLE_ENDIAN)
        .put(MAGIC.getBytes(ISO_8859_1))
        .putShort((short) header.length())
        .put(header.getBytes(ISO_8859_1))
        .put(data)
        .array();
  }

  private static Floats decode(byte[] file) {
    assertThat(new String(file, 0, MAGIC.length(), ISO_8859_1)).isEqualTo(MAGIC);
    ByteBuffer bytes = ByteBuffer.wrap(file).order(LITTLE_ENDIAN);
    String header = new String(file, PREFIX, bytes.getShort(MAGIC.length()), ISO_8859_1);
    assertThat(header).contains("'<f4'", "False");
    int[] shape =
        Pattern.compile("\\d+")
            .matcher(header.substring(header.indexOf('('), header.indexOf(')')))
            .results()
            .mapToInt(size -> Integer.parseInt(size.group()))
            .toArray();
    return Floats.fromBytes(bytes.position(PREFIX + header.length()), shape);
  }
}
