package dev.lockstep.processor.internal.lifetimes;

import dev.lockstep.processor.internal.fusion.Instruction;
import dev.lockstep.processor.internal.fusion.Kernel;
import dev.lockstep.processor.internal.fusion.Schedule;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gives each temporary tensor a lifetime, and computes in place wherever an operand dies. */
public final class Lifetimes {
  private final Map<Node, Integer> firstUse = new HashMap<>();
  private final Map<Node, Integer> lastUse = new HashMap<>();
  private final List<List<Node>> chains = new ArrayList<>();

  /** The chain that each tensor ends, as long as nothing has taken its place. */
  private final Map<Node, List<Node>> tails = new HashMap<>();

  private Lifetimes() {}

  /** Instructions are counted from {@code start}, so that all passes can share one arena. */
  public static List<Lifetime> of(Schedule schedule, int start) {
    Lifetimes lifetimes = new Lifetimes();
    List<Instruction> instructions = schedule.instructions();
    for (int time = 0; time < instructions.size(); time++) {
      lifetimes.note(instructions.get(time), time);
    }
    schedule.results().forEach(result -> lifetimes.lastUse.put(result, instructions.size()));
    for (int time = 0; time < instructions.size(); time++) {
      for (Node tensor : instructions.get(time).writes()) {
        if (!schedule.homes().containsKey(tensor)) {
          lifetimes.place(tensor, instructions.get(time), time);
        }
      }
    }
    return lifetimes.chains.stream().map(chain -> lifetimes.lifetime(chain, start)).toList();
  }

  private void note(Instruction instruction, int time) {
    instruction.reads().forEach(tensor -> lastUse.put(tensor, time));
    for (Node tensor : instruction.writes()) {
      firstUse.put(tensor, time);
      lastUse.put(tensor, time);
    }
  }

  private void place(Node tensor, Instruction instruction, int time) {
    List<Node> chain =
        overwritable(instruction, tensor).stream()
            .filter(old -> tails.containsKey(old) && time(lastUse, old) == time)
            .filter(old -> old.shape().count().equals(tensor.shape().count()))
            .findFirst()
            .map(tails::remove)
            .orElseGet(this::newChain);
    chain.add(tensor);
    tails.put(tensor, chain);
  }

  private List<Node> newChain() {
    List<Node> chain = new ArrayList<>();
    chains.add(chain);
    return chain;
  }

  /** The operands whose every element is read before the same one of {@code result} is written. */
  private static List<Node> overwritable(Instruction instruction, Node result) {
    if (!(instruction instanceof Kernel kernel)) {
      return result.op() instanceof Op.AllReduce ? instruction.reads() : List.of();
    }
    boolean stored =
        kernel.sinks().stream()
            .anyMatch(sink -> sink.target().equals(result) && sink.effect() == Kernel.Effect.STORE);
    List<Node> reads = kernel.reads();
    return kernel.values().stream()
        .filter(
            value ->
                stored
                    && value.expression() instanceof Kernel.Read read
                    && read.access() == Kernel.Access.LOAD)
        .map(Kernel.Value::node)
        .filter(tensor -> Collections.frequency(reads, tensor) == 1)
        .toList();
  }

  private Lifetime lifetime(List<Node> chain, int start) {
    return new Lifetime(
        List.copyOf(chain),
        start + time(firstUse, chain.get(0)),
        start + time(lastUse, chain.get(chain.size() - 1)));
  }

  private static int time(Map<Node, Integer> uses, Node tensor) {
    return Objects.requireNonNull(uses.get(tensor));
  }
}
