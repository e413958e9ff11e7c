package dev.lockstep.processor.internal.java;

import dev.lockstep.processor.internal.fusion.Kernel;
import dev.lockstep.processor.internal.fusion.Kernel.Level;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * Cuts a kernel into loops, and gives their results lanes. HotSpot vectorizes only short loops, so
 * a value is folded into its one user while that stays short, and gets a loop of its own otherwise.
 */
final class Loops {
  /** Loads and operations in one loop. Java 17 leaves loops of 16 scalar, and vectorizes 12. */
  private static final int BUDGET = 11;

  /** The load and the addition that a sum takes. */
  private static final int ADDING = 2;

  private final List<Kernel.Value> values;
  private final BitSet folded = new BitSet();
  private final BitSet summed = new BitSet();
  private final int[] lanes;

  Loops(Kernel kernel) {
    values = kernel.values();
    lanes = new int[values.size()];
    fold(kernel);
    assignLanes(kernel);
  }

  /** Whether a value is written out inside its user's expression. */
  boolean isFolded(int value) {
    return folded.get(value);
  }

  /** Whether a value's loop adds it straight to a sum, which is its only use. */
  boolean isSummed(int value) {
    return summed.get(value);
  }

  /** Whether a value has a lane that is filled anew for each tile. */
  boolean hasLane(int value) {
    return !isFolded(value)
        && !isSummed(value)
        && values.get(value).level() != Level.UNIFORM
        && !(values.get(value).expression() instanceof Kernel.Read read
            && read.access() == Kernel.Access.COLUMNS);
  }

  int lane(int value) {
    return lanes[value];
  }

  private void fold(Kernel kernel) {
    int[] uses = new int[values.size()];
    values.forEach(value -> value.expression().operands().forEach(operand -> uses[operand]++));
    kernel.sinks().forEach(sink -> uses[sink.value()]++);
    int[] weights = new int[values.size()];
    for (int value = 0; value < values.size(); value++) {
      if (!isPlain(value)) {
        continue;
      }
      Level level = values.get(value).level();
      List<Integer> operands = new ArrayList<>(operands(value));
      operands.removeIf(operand -> values.get(operand).level() != level);
      operands.sort(Comparator.comparingInt(operand -> weights[operand]));
      Kernel.Apply apply = (Kernel.Apply) values.get(value).expression();
      weights[value] = Formulas.weight(apply.function()) + operands.size();
      for (int operand : operands) {
        if (isPlain(operand) && uses[operand] == 1 && weights[value] + weights[operand] <= BUDGET) {
          folded.set(operand);
          weights[value] += weights[operand] - 1;
        }
      }
    }
    for (Kernel.Sink sink : kernel.sinks()) {
      int value = sink.value();
      boolean adds =
          sink.effect() != Kernel.Effect.STORE && sink.level() == values.get(value).level();
      if (adds && isPlain(value) && uses[value] == 1 && weights[value] + ADDING <= BUDGET) {
        summed.set(value);
      }
    }
  }

  /** Whether a value is a Java expression of its operands. */
  boolean isPlain(int value) {
    return values.get(value).expression() instanceof Kernel.Apply apply
        && (values.get(value).level() == Level.UNIFORM || Formulas.vectorizes(apply.function()));
  }

  /** Stores come last, after every load, because they may overwrite what is loaded. */
  private void assignLanes(Kernel kernel) {
    int[] lastUse = new int[values.size()];
    kernel.sinks().stream()
        .filter(sink -> sink.effect() == Kernel.Effect.STORE)
        .forEach(sink -> lastUse[sink.value()] = values.size());
    for (int value = values.size() - 1; value >= 0; value--) {
      lastUse[value] = Math.max(lastUse[value], value);
      int when = isFolded(value) ? lastUse[value] : value;
      operands(value).forEach(operand -> lastUse[operand] = Math.max(lastUse[operand], when));
    }
    for (int value = 0; value < values.size(); value++) {
      BitSet busy = new BitSet();
      for (int earlier = 0; earlier < value; earlier++) {
        if (hasLane(earlier) && lastUse[earlier] > value) {
          busy.set(lanes[earlier]);
        }
      }
      lanes[value] = busy.nextClearBit(0);
    }
  }

  private List<Integer> operands(int value) {
    return values.get(value).expression().operands();
  }
}
