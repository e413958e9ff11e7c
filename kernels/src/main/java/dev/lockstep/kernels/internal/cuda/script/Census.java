package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.cuda.driver.Resources;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What one training step puts in line on a GPU.
 *
 * @param launches of Lockstep's kernels and of cuBLAS and cuDNN, whose calls count as one each
 * @param bytes the sizes of all launches' tensors, each of which is read or written once
 */
public record Census(int graphs, int allReduces, int launches, long bytes) {
  /** Counts a full batch without running it. */
  public static Census of(Station station, boolean linked) {
    try (Resources resources = new Resources()) {
      List<Operation> operations = Recorder.of(station, Pass.TRAIN, station.layout().rows());
      Set<Buffer> narrow = Narrowing.of(operations, List.of());
      return of(
          new Script(station, station.layout().rows(), narrow, linked, resources)
              .write(operations));
    }
  }

  private static Census of(List<Command> commands) {
    int graphs = 0;
    int allReduces = 0;
    int launches = 0;
    long bytes = 0;
    boolean inGraph = false;
    for (Command command : commands) {
      if (command instanceof Command.Work work) {
        graphs += inGraph ? 0 : 1;
        launches++;
        bytes += work.bytes();
      }
      allReduces += command instanceof Command.AllReduce ? 1 : 0;
      inGraph = command instanceof Command.Work;
    }
    return new Census(graphs, allReduces, launches, bytes);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "launches %d, MiB moved %.1f, graphs %d, all-reduces %d",
        launches,
        bytes / (double) (1 << 20),
        graphs,
        allReduces);
  }
}
