package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.collective.Collective;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The sums over all replicas in the middle of a pass. Each ends a graph and makes the GPU wait, so
 * one whose input was ready at the previous one travels with that.
 */
final class Statistics {
  private List<Buffer> last = new ArrayList<>();

  /** How many operations there were up to and including the last that starts any sum. */
  private int lastEnd;

  /** The operation that comes after all of {@code earlier}. */
  Consumer<Script> allReduce(Buffer input, Buffer output, List<Operation> earlier) {
    boolean inPlace = input.equals(output);
    if (inPlace
        && !last.isEmpty()
        && earlier.subList(lastEnd - 1, earlier.size()).stream()
            .noneMatch(
                operation ->
                    operation.reads().contains(input) || operation.writes().contains(input))) {
      last.add(output);
      return script -> {};
    }
    List<Buffer> together = new ArrayList<>(List.of(output));
    last = together;
    lastEnd = earlier.size() + 1;
    return script -> {
      if (!inPlace) {
        script.convert(script.tensor(input), script.tensor(output));
      }
      for (Buffer sum : together) {
        script.allReduce(Collective.Type.FLOAT, script.station.address(sum), sum.elements());
      }
      script.join();
    };
  }
}
