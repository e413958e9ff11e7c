package dev.lockstep.runtime.internal.store;

import java.nio.ByteBuffer;

/** The number formats of safetensors from which weights are read. */
enum Dtype {
  F64(8),
  F32(4),
  F16(2),
  BF16(2);

  final int bytes;

  Dtype(int bytes) {
    this.bytes = bytes;
  }

  float read(ByteBuffer from) {
    return switch (this) {
      case F64 -> (float) from.getDouble();
      case F32 -> from.getFloat();
      case F16 -> half(from.getShort());
      case BF16 -> Float.intBitsToFloat(from.getShort() << 16);
    };
  }

  private static float half(short bits) {
    int magnitude = bits & 0x7fff;
    float value =
        magnitude >= 0x7c00
            ? Float.intBitsToFloat(0x7f800000 | magnitude << 13)
            : Float.intBitsToFloat(magnitude << 13) * 0x1p112f; // The exponents' biases differ.
    return bits < 0 ? -value : value;
  }
}
