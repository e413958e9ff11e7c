package dev.lockstep.processor.internal.fusion;

import dev.lockstep.processor.internal.fusion.Instruction.Call;
import dev.lockstep.processor.internal.fusion.Instruction.Marker;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.program.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Takes the anchors in the order of the graph. Each joins the latest kernel that admits it and that
 * it has work in common with, or else starts a new one.
 */
public final class Fusion {
  /** A place in the line: a finished instruction, or a kernel that may still grow. */
  private sealed interface Place {}

  private record Fixed(Instruction instruction) implements Place {}

  private record Open(Group group) implements Place {}

  private final Analysis analysis;
  private final List<Place> line = new ArrayList<>();
  private final Map<Node, Integer> positions = new HashMap<>();
  private final Set<Node> inMemory = new HashSet<>();
  private int stageStart;

  private Fusion(Analysis analysis) {
    this.analysis = analysis;
  }

  public static Schedule schedule(Program program) {
    List<Node> everything = new ArrayList<>(program.results());
    program.stages().forEach(stage -> everything.addAll(stage.effects()));
    Analysis analysis = new Analysis(Node.reachableFrom(everything), program.results());
    List<Node> results = program.results().stream().map(Analysis::tensor).toList();

    Fusion fusion = new Fusion(analysis);
    fusion.inMemory.addAll(results);
    fusion.inMemory.addAll(analysis.homes().keySet());
    program.stages().forEach(stage -> fusion.add(stage, results));
    return new Schedule(program, fusion.instructions(), results, analysis.homes());
  }

  private void add(Program.Stage stage, List<Node> results) {
    switch (stage.entry()) {
      case EXCHANGED -> line.add(new Fixed(Marker.AWAIT_EXCHANGE));
      case FINITE -> line.add(new Fixed(Marker.CHECK_FINITE));
      case ALWAYS -> {}
    }
    stageStart = line.size();
    List<Node> goals = new ArrayList<>(stage.effects());
    goals.addAll(results);
    for (Node node : preparationsFirst(Node.reachableFrom(goals))) {
      if (analysis.isTask(node) && !positions.containsKey(node)) {
        positions.put(node, Analysis.isCall(node) ? call(node) : fuse(new Cone(node, analysis)));
      }
    }
  }

  /** What depends on no example goes ahead, where it cannot come between two fusible nodes. */
  private static List<Node> preparationsFirst(List<Node> nodes) {
    Set<Node> ordered = new LinkedHashSet<>();
    for (Node node : nodes) {
      if (!node.shape().batched() && ordered.containsAll(node.inputs())) {
        ordered.add(node);
      }
    }
    ordered.addAll(nodes);
    return List.copyOf(ordered);
  }

  private int call(Node node) {
    List<Node> inputs = Analysis.inputs(node);
    if (node.op() instanceof Op.Winners) {
      Node pool = inputs.get(0);
      int position = Objects.requireNonNull(positions.get(pool));
      line.set(position, new Fixed(new Call(pool, Analysis.inputs(pool), List.of(pool, node))));
      return position;
    }
    inMemory.addAll(inputs);
    List<Node> writes = node.op() instanceof Op.Histogram ? List.of() : List.of(node);
    line.add(new Fixed(new Call(node, inputs, writes)));
    return line.size() - 1;
  }

  private int fuse(Cone cone) {
    int earliest = stageStart;
    for (Node dependency : cone.dependencies()) {
      earliest = Math.max(earliest, positions.getOrDefault(dependency, 0));
    }
    int position = join(cone, earliest);
    for (Node dependency : cone.dependencies()) {
      if (positions.getOrDefault(dependency, -1) != position) {
        inMemory.add(dependency);
      }
    }
    return position;
  }

  private int join(Cone cone, int earliest) {
    int last = line.size() - 1;
    for (int position = last; position >= earliest; position--) {
      if (line.get(position) instanceof Open open
          && (position == last || open.group().shares(cone, analysis))) {
        var level = open.group().admit(cone);
        if (level.isPresent()) {
          open.group().add(cone, level.get());
          return position;
        }
      }
    }
    line.add(new Open(new Group(cone)));
    return last + 1;
  }

  private List<Instruction> instructions() {
    List<Instruction> instructions = new ArrayList<>();
    boolean exchanging = true;
    for (Place place : line) {
      Instruction instruction =
          place instanceof Open open
              ? KernelBuilder.build(open.group(), analysis, inMemory)
              : ((Fixed) place).instruction();
      instructions.add(instruction);
      exchanging &= instruction != Marker.AWAIT_EXCHANGE;
      for (Node written : instruction.writes()) {
        Op.Variable home = analysis.homes().get(written);
        if (exchanging && home != null && home.storage() == Op.Storage.GRADIENT) {
          instructions.add(new Instruction.Exchange(home));
        }
      }
    }
    return instructions;
  }
}
