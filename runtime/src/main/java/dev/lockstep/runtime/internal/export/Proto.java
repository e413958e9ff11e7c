package dev.lockstep.runtime.internal.export;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** A Protocol Buffers message, built by field number. Arrays are read only as it is written. */
public final class Proto {
  private static final int LENGTH_DELIMITED = 2;

  private interface Part {
    void writeTo(CodedOutputStream out) throws IOException;
  }

  private final List<Part> parts = new ArrayList<>();
  private long size;

  public Proto number(int field, long value) {
    return add(
        CodedOutputStream.computeInt64Size(field, value), out -> out.writeInt64(field, value));
  }

  public Proto numbers(int field, List<? extends Number> values) {
    values.forEach(value -> number(field, value.longValue()));
    return this;
  }

  public Proto real(int field, float value) {
    return add(
        CodedOutputStream.computeFloatSize(field, value), out -> out.writeFloat(field, value));
  }

  public Proto text(int field, String value) {
    return add(
        CodedOutputStream.computeStringSize(field, value), out -> out.writeString(field, value));
  }

  /** The elements as little-endian floats. */
  public Proto floats(int field, int count, IntToDoubleFunction element) {
    return delimited(
        field,
        (long) count * Float.BYTES,
        out -> {
          for (int i = 0; i < count; i++) {
            out.writeFloatNoTag((float) element.applyAsDouble(i));
          }
        });
  }

  /** Adds a message that is complete. */
  public Proto message(int field, Proto inner) {
    return delimited(field, inner.size, inner::writeParts);
  }

  /** In bytes. */
  public long size() {
    return size;
  }

  public void writeTo(OutputStream stream) throws IOException {
    CodedOutputStream out = CodedOutputStream.newInstance(stream, 1 << 16);
    writeParts(out);
    out.flush();
  }

  private void writeParts(CodedOutputStream out) throws IOException {
    for (Part part : parts) {
      part.writeTo(out);
    }
  }

  private Proto delimited(int field, long length, Part content) {
    return add(
        length
            + CodedOutputStream.computeTagSize(field)
            + CodedOutputStream.computeUInt64SizeNoTag(length),
        out -> {
          out.writeTag(field, LENGTH_DELIMITED);
          out.writeUInt64NoTag(length);
          content.writeTo(out);
        });
  }

  private Proto add(long bytes, Part part) {
    parts.add(part);
    size += bytes;
    return this;
  }
}
