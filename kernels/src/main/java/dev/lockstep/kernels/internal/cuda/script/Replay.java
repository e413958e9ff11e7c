package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import dev.lockstep.kernels.internal.cuda.driver.Resources;
import dev.lockstep.kernels.internal.replicas.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One pass over one row count, ready to be put in line. The all-reduces stay between its graphs,
 * because capturing them can deadlock a process that has several GPUs.
 */
public final class Replay implements AutoCloseable {
  private final Resources resources = new Resources();
  private final List<Runnable> parts = new ArrayList<>();

  /** Allocates and loads, so no replica may have a sum under way. It changes no weight. */
  public void prepare(Station station, Pass pass, int rows, @Nullable Link link) {
    List<Command> commands;
    do {
      List<Operation> operations = Recorder.of(station, pass, rows);
      List<Buffer> outputs = pass == Pass.PREDICT ? station.layout().outputs() : List.of();
      commands =
          new Script(station, rows, Narrowing.of(operations, outputs), link != null, resources)
              .write(operations);
    } while (!warmUp(commands));
    List<Command.Work> run = new ArrayList<>();
    int label = Timeline.CALLS;
    for (Command command : commands) {
      if (command instanceof Command.Work work) {
        run.add(work);
      } else if (command instanceof Command.Label next) {
        capture(station, run, label);
        label = next.label();
      } else {
        capture(station, run, label);
        add(station, Timeline.EXCHANGE, between(command, Objects.requireNonNull(link)));
      }
    }
    capture(station, run, label);
    station.stopwatch().reserve(parts.size());
  }

  /** Goes on past a refusal, so that the next script does without all that have been met. */
  private static boolean warmUp(List<Command> commands) {
    boolean accepted = true;
    for (Command command : commands) {
      if (command instanceof Command.Work work) {
        accepted &= work.warmUp().getAsBoolean();
      }
    }
    return accepted;
  }

  private static Runnable between(Command command, Link link) {
    return command instanceof Command.AllReduce sum
        ? () -> link.allReduce(sum.type(), sum.address(), sum.address(), sum.count())
        : link::join;
  }

  private void capture(Station station, List<Command.Work> run, int label) {
    if (!run.isEmpty()) {
      Queue queue = station.compute();
      add(
          station,
          label,
          queue.capture(() -> run.forEach(work -> work.enqueue().run()), resources));
      run.clear();
    }
  }

  private void add(Station station, int label, Runnable part) {
    parts.add(
        () -> {
          station.stopwatch().begin(label);
          part.run();
        });
  }

  public void run() {
    for (int i = 0; i < parts.size(); i++) {
      parts.get(i).run();
    }
  }

  @Override
  public void close() {
    resources.close();
  }
}
