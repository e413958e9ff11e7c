package dev.lockstep.processor.internal.fusion;

import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.program.Program;
import java.util.List;
import java.util.Map;

/**
 * A program as a straight line of instructions.
 *
 * @param results the tensors that hold the program's results
 * @param homes the variable that a tensor is written to, for those that are not temporary
 */
public record Schedule(
    Program program,
    List<Instruction> instructions,
    List<Node> results,
    Map<Node, Op.Variable> homes) {}
