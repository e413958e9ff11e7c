package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** One thread's oneDNN operations, each made the first time that its shape is met. */
final class Operations implements AutoCloseable {
  /** Makes an operation. Each is a constant, so that finding its product allocates nothing. */
  interface Recipe<T> {
    Operation make(Session session, T subject, long size, long part);
  }

  private record Made(Recipe<?> recipe, long size, long part, Operation operation) {}

  private final Session session;
  private final IdentityHashMap<Object, List<Made>> made = new IdentityHashMap<>();

  Operations(boolean bfloat16) {
    session = new Session(bfloat16);
  }

  <T> Operation get(Recipe<T> recipe, T subject, long size, long part) {
    List<Made> known = made.computeIfAbsent(subject, unused -> new ArrayList<>());
    for (int i = 0; i < known.size(); i++) {
      Made candidate = known.get(i);
      if (candidate.recipe() == recipe && candidate.size() == size && candidate.part() == part) {
        return candidate.operation();
      }
    }
    Operation operation = recipe.make(session, subject, size, part);
    known.add(new Made(recipe, size, part, operation));
    return operation;
  }

  @Override
  public void close() {
    session.close();
  }
}
