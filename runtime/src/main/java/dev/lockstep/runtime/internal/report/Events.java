package dev.lockstep.runtime.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** TensorBoard's file format: checksummed records, each an {@code Event} protocol buffer. */
final class Events {
  // The field numbers of TensorFlow's event.proto and summary.proto.
  private static final int WALL_TIME = 1;
  private static final int STEP = 2;
  private static final int FILE_VERSION = 3;
  private static final int SUMMARY = 5;
  private static final int SESSION_LOG = 7;
  private static final int STATUS = 1;
  private static final int START = 1;
  private static final int SUMMARY_VALUE = 1;
  private static final int TAG = 1;
  private static final int SIMPLE_VALUE = 2;

  /** A record's length and its checksum, then the tag and the value of the wall time. */
  private static final int BYTES_BEFORE_CONTENT = Long.BYTES + Integer.BYTES + 1 + Double.BYTES;

  private Events() {}

  /** A whole log. Its start tells a reader to forget what earlier files said. */
  static List<byte[]> of(List<Map<String, Double>> history) {
    List<byte[]> records = new ArrayList<>();
    records.add(framed(event().bytes(FILE_VERSION, "brain.Event:2".getBytes(UTF_8))));
    records.add(framed(event().bytes(SESSION_LOG, new Message().integer(STATUS, START).encoded())));
    for (int epoch = 0; epoch < history.size(); epoch++) {
      records.add(scalars(epoch + 1, history.get(epoch)));
    }
    return records;
  }

  /** How many of the first records a file consists of, times aside; 0 if it holds anything else. */
  static int countIn(byte[] file, List<byte[]> records) {
    int count = 0;
    for (int at = 0; at < file.length; at += records.get(count++).length) {
      if (count == records.size() || !isAt(file, at, records.get(count))) {
        return 0;
      }
    }
    return count;
  }

  private static boolean isAt(byte[] file, int at, byte[] record) {
    int end = record.length - Integer.BYTES;
    return at + record.length <= file.length
        && Arrays.equals(
            file, at + BYTES_BEFORE_CONTENT, at + end, record, BYTES_BEFORE_CONTENT, end);
  }

  static byte[] scalars(int step, Map<String, Double> values) {
    Message summary = new Message();
    values.forEach(
        (tag, value) -> {
          Message scalar = new Message().bytes(TAG, tag.getBytes(UTF_8));
          summary.bytes(SUMMARY_VALUE, scalar.float32(SIMPLE_VALUE, value.floatValue()).encoded());
        });
    return framed(event().integer(STEP, step).bytes(SUMMARY, summary.encoded()));
  }

  private static Message event() {
    return new Message().float64(WALL_TIME, System.currentTimeMillis() / 1000.0);
  }

  private static byte[] framed(Message event) {
    byte[] data = event.encoded();
    Message record = new Message();
    for (byte[] part :
        new byte[][] {new Message().fixed(data.length, Long.BYTES).encoded(), data}) {
      CRC32C crc = new CRC32C();
      crc.update(part);
      record.out.writeBytes(part);
      record.fixed(Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8, Integer.BYTES);
    }
    return record.encoded();
  }

  /**
   * Protocol buffers' four wire types. Every run writes events, and need not load a library for it.
   */
  private static final class Message {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Message integer(int field, int value) {
      return varint(field << 3).varint(value);
    }

    Message float64(int field, double value) {
      return varint((field << 3) | 1).fixed(Double.doubleToLongBits(value), Double.BYTES);
    }

    Message bytes(int field, byte[] value) {
      varint((field << 3) | 2).varint(value.length).out.writeBytes(value);
      return this;
    }

    Message float32(int field, float value) {
      return varint((field << 3) | 5).fixed(Float.floatToIntBits(value), Float.BYTES);
    }

    Message fixed(long bits, int bytes) {
      for (int i = 0; i < bytes; i++) {
        out.write((int) (bits >>> (Byte.SIZE * i)));
      }
      return this;
    }

    byte[] encoded() {
      return out.toByteArray();
    }

    private Message varint(int value) {
      int rest = value;
      for (; rest >= 0x80; rest >>>= 7) {
        out.write(rest | 0x80);
      }
      out.write(rest);
      return this;
    }
  }
}
