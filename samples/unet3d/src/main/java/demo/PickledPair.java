package demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;

/** The file that NumPy saves for an object array of two arrays: a header, then a pickle. */
final class PickledPair {
  private static final String FIELDS = "{'descr': '|O', 'fortran_order': False, 'shape': (2,), }";
  private static final int HEADER_LENGTH = 118;

  // The opcodes of pickle's protocol 3, under the names that pickletools gives them.
  private static final String PROTO_3 = "\u0080\3";
  private static final String GLOBAL = "c";
  private static final String MARK = "(";
  private static final String TUPLE = "t";
  private static final String LIST = "l";
  private static final String REDUCE = "R";
  private static final String BUILD = "b";
  private static final String NONE = "N";
  private static final String TRUE = "\u0088";
  private static final String FALSE = "\u0089";
  private static final String BININT = "J";
  private static final String BINUNICODE = "X";
  private static final String BINBYTES = "B";
  private static final String STOP = ".";

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  /** Little-endian values of one of NumPy's types, such as {@code f4}. */
  static final class Array {
    private final String type;
    private final byte[] values;
    private final int[] shape;

    Array(String type, byte[] values, int... shape) {
      this.type = type;
      this.values = values;
      this.shape = shape;
    }
  }

  private PickledPair() {}

  static byte[] of(Array first, Array second) {
    PickledPair file = new PickledPair();
    file.put("\u0093NUMPY\1\0" + (char) HEADER_LENGTH + "\0" + FIELDS);
    file.put(" ".repeat(HEADER_LENGTH - FIELDS.length() - 1) + "\n" + PROTO_3);
    file.startArray("O8", 2);
    file.put(MARK);
    file.array(first);
    file.array(second);
    file.put(LIST + TUPLE + BUILD + STOP);
    return file.out.toByteArray();
  }

  private void array(Array array) {
    startArray(array.type, array.shape);
    put(BINBYTES + littleEndian(array.values.length));
    out.writeBytes(array.values);
    put(TUPLE + BUILD);
  }

  /** An empty array, and all of its state but the values, which come last. */
  private void startArray(String type, int... shape) {
    put(GLOBAL + "numpy.core.multiarray\n_reconstruct\n" + MARK + GLOBAL + "numpy\nndarray\n");
    put(MARK + number(0) + TUPLE + BINBYTES + littleEndian(1) + "b" + TUPLE + REDUCE);
    put(MARK + number(1) + MARK);
    for (int size : shape) {
      put(number(size));
    }
    put(TUPLE + dtype(type) + FALSE);
  }

  private static String dtype(String type) {
    boolean objects = type.startsWith("O");
    String order = objects || type.endsWith("1") ? "|" : "<";
    String created = GLOBAL + "numpy\ndtype\n" + MARK + text(type) + FALSE + TRUE + TUPLE + REDUCE;
    String layout = NONE.repeat(3) + number(-1).repeat(2) + number(objects ? 63 : 0);
    return created + MARK + number(3) + text(order) + layout + TUPLE + BUILD;
  }

  private static String text(String ascii) {
    return BINUNICODE + littleEndian(ascii.length()) + ascii;
  }

  private static String number(int value) {
    return BININT + littleEndian(value);
  }

  private static String littleEndian(int value) {
    byte[] bytes = {(byte) value, (byte) (value >> 8), (byte) (value >> 16), (byte) (value >> 24)};
    return new String(bytes, ISO_8859_1);
  }

  private void put(String bytes) {
    out.writeBytes(bytes.getBytes(ISO_8859_1));
  }
}
