package dev.lockstep.runtime.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * The sum of each tensor's CRC-32C, over its name and its bytes. A sum still holds after another
 * program has saved the tensors in another order.
 */
final class TensorChecksum {
  private final CRC32C tensor = new CRC32C();
  private int earlier;

  void startTensor(String name) {
    earlier += (int) tensor.getValue();
    tensor.reset();
    tensor.update(name.getBytes(UTF_8));
  }

  /** Adds a chunk's remaining bytes, and leaves them unread. */
  void add(ByteBuffer chunk) {
    tensor.update(chunk.duplicate());
  }

  String hex() {
    return HexFormat.of().toHexDigits(earlier + (int) tensor.getValue());
  }
}
