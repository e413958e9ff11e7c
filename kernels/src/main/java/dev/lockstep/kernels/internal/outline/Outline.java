package dev.lockstep.kernels.internal.outline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.kernels.Step;
import dev.lockstep.kernels.internal.failure.DeviceException;
import dev.lockstep.kernels.internal.resources.ClassResources;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The kernels and device operations of {@link Step#train}, in the order of their calls. The
 * gradients' exchange and the verdict on the step are not among them.
 */
public record Outline(List<Call> calls) {
  /** The parts of a step. */
  public enum Phase {
    INPUT,
    FORWARD,
    BACKWARD,
    EXCHANGE,
    UPDATE
  }

  /**
   * One call.
   *
   * @param fields whose work it does; a fused kernel may serve several
   * @param terms a fused kernel's values, and then its sinks
   */
  public record Call(Phase phase, String operation, List<String> fields, List<Term> terms) {}

  /**
   * A line of a fused kernel.
   *
   * @param perRow whether it has a value for each row, rather than for each element
   * @param batched whether each of its values belongs to an example
   * @param operands the indices of earlier terms
   */
  public record Term(
      Phase phase,
      String operation,
      String field,
      boolean perRow,
      boolean batched,
      List<Integer> operands) {}

  /** Reads what the processor wrote beside a replica's class. */
  public static Outline of(Step step) {
    String name = step.getClass().getSimpleName() + ".outline";
    try (InputStream in = ClassResources.open(step.getClass(), name)) {
      if (in == null) {
        throw new DeviceException(name + " is not beside its class; package it into the jar");
      }
      List<Call> calls = new ArrayList<>();
      new String(in.readAllBytes(), UTF_8)
          .lines()
          .forEach(line -> add(List.of(line.split("\t", -1)), calls));
      return new Outline(calls);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void add(List<String> cells, List<Call> calls) {
    if (cells.get(0).isEmpty()) {
      calls.get(calls.size() - 1).terms().add(term(cells.subList(1, cells.size())));
    } else {
      List<String> fields = List.of(cells.get(2).split(",", -1));
      calls.add(new Call(Phase.valueOf(cells.get(0)), cells.get(1), fields, new ArrayList<>()));
    }
  }

  private static Term term(List<String> cells) {
    return new Term(
        Phase.valueOf(cells.get(0)),
        cells.get(1),
        cells.get(2),
        Boolean.parseBoolean(cells.get(3)),
        Boolean.parseBoolean(cells.get(4)),
        cells.stream().skip(5).map(Integer::valueOf).toList());
  }
}
