package dev.lockstep.runtime.internal.training;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.replicas.Replicas;
import dev.lockstep.runtime.internal.store.NamedArray;
import dev.lockstep.runtime.internal.store.State;
import java.util.Arrays;
import java.util.List;

/**
 * Puts tensors into a checkpoint under their weights' names, since the order in memory may change.
 */
final class Tensors {
  private Tensors() {}

  static void save(State state, String owner, List<NamedArray> weights) {
    weights.forEach(weight -> state.putTensor(owner + "/" + weight.name(), weight.values()));
  }

  static List<NamedArray> restore(State state, String owner, List<Buffer> weights) {
    return weights.stream()
        .map(w -> new NamedArray(w.name(), w.shape(), state.tensor(owner + "/" + w.name())))
        .toList();
  }

  static void saveSlots(State state, Layout layout, Replicas replicas) {
    for (Buffer slot : layout.slots()) {
      float[] flat = new float[Math.toIntExact(slot.elements())];
      replicas.read(slot, flat);
      for (Buffer part : layout.gradients()) {
        int start = start(layout, part);
        float[] values = Arrays.copyOfRange(flat, start, start + (int) part.elements());
        state.putTensor(name(slot, part), values);
      }
    }
  }

  static void restoreSlots(State state, Layout layout, Replicas replicas) {
    for (Buffer slot : layout.slots()) {
      float[] flat = new float[Math.toIntExact(slot.elements())];
      for (Buffer part : layout.gradients()) {
        float[] values = state.tensor(name(slot, part));
        System.arraycopy(values, 0, flat, start(layout, part), values.length);
      }
      replicas.write(slot, flat);
    }
  }

  /** A slot is laid out like the gradients, each of which is named after its weight. */
  private static int start(Layout layout, Buffer gradient) {
    return Math.toIntExact(gradient.offset() - layout.flatGradients().offset());
  }

  private static String name(Buffer slot, Buffer gradient) {
    return "optimizer/" + slot.name() + "/" + gradient.name();
  }
}
