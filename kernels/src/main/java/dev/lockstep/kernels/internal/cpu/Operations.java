package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** One thread's oneDNN operations, each made the first time that its shape is met. */
final class Operations implements AutoCloseable {
  /**
   * Makes an operation from up to three sizes. Each is a constant, so a lookup allocates nothing.
   */
  interface Recipe<T> {
    Operation make(Session session, T subject, long x, long y, long z);
  }

  private record Made(Recipe<?> recipe, long x, long y, long z, Operation operation) {}

  private final Session session = new Session();
  private final IdentityHashMap<Object, List<Made>> made = new IdentityHashMap<>();

  <T> Operation get(Recipe<T> recipe, T subject, long x, long y, long z) {
    List<Made> known = made.computeIfAbsent(subject, unused -> new ArrayList<>());
    for (int i = 0; i < known.size(); i++) {
      Made candidate = known.get(i);
      if (candidate.recipe() == recipe
          && candidate.x() == x
          && candidate.y() == y
          && candidate.z() == z) {
        return candidate.operation();
      }
    }
    Operation operation = recipe.make(session, subject, x, y, z);
    known.add(new Made(recipe, x, y, z, operation));
    return operation;
  }

  @Override
  public void close() {
    session.close();
  }
}
