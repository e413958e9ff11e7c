package dev.lockstep.processor.internal.trainer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.model.Model;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A hash of what a training step computes, so that a run is not resumed with an edited model. */
final class Fingerprint {
  private Fingerprint() {}

  static String of(Model model) {
    Map<Node, String> hashes = new HashMap<>();
    for (Node node : Node.reachableFrom(DataSizes.roots(model))) {
      hashes.put(
          node, hash(node.op(), node.shape(), node.inputs().stream().map(hashes::get).toList()));
    }
    return hash(
        model.losses().stream().map(loss -> hash(hashes.get(loss.value()), loss.weight())).toList(),
        model.penalties().stream().map(hashes::get).toList(),
        model.updates().stream().map(update -> hashes.get(update.value())).toList(),
        model.metrics().stream()
            .map(metric -> hash(hashes.get(metric.numerator()), hashes.get(metric.denominator())))
            .toList(),
        model.weights().stream().map(Model.Weight::trainable).toList(),
        model.optimizer());
  }

  /** The parts are records and lists, whose text says all of their content. */
  private static String hash(@Nullable Object... parts) {
    CRC32C checksum = new CRC32C();
    checksum.update(Arrays.toString(parts).getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }
}
