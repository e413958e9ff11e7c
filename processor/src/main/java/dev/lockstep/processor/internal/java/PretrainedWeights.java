package dev.lockstep.processor.internal.java;

import dev.lockstep.processor.internal.model.Model;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.Map;

/** Puts each pretrained weight beside the replica's class, as little-endian floats. */
final class PretrainedWeights {
  private PretrainedWeights() {}

  /** A number, since a weight's own name need not suit every file system. */
  static String resource(Model model, int weight) {
    return model.name() + "Replica.weights/" + weight;
  }

  static Map<String, Generated.Content> files(Model model) {
    Map<String, Generated.Content> files = new LinkedHashMap<>();
    for (int i = 0; i < model.weights().size(); i++) {
      Model.Stored values = model.weights().get(i).initializer().stored();
      if (values != null) {
        files.put(resource(model, i), out -> write(values, out));
      }
    }
    return files;
  }

  private static void write(Model.Stored values, OutputStream stream) throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < values.count(); i++) {
      chunk.putFloat((float) values.element().applyAsDouble(i));
      if (!chunk.hasRemaining() || i == values.count() - 1) {
        stream.write(chunk.array(), 0, chunk.position());
        chunk.clear();
      }
    }
  }
}
