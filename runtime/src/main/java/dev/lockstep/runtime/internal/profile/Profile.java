package dev.lockstep.runtime.internal.profile;

import dev.lockstep.kernels.internal.outline.Outline;
import dev.lockstep.kernels.internal.outline.Outline.Phase;
import dev.lockstep.kernels.internal.replicas.Timeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The time of every call, summed over the steps, and a trace of the last ones. */
public final class Profile {
  /** By label, from the lowest. */
  private final List<Activity> activities;

  private final long[] nanos;
  private final Trace trace = new Trace();
  private long steps;

  Profile(Outline outline) {
    this.activities =
        IntStream.range(Activity.WAIT, outline.calls().size())
            .mapToObj(label -> Activity.of(label, outline))
            .toList();
    this.nanos = new long[activities.size()];
  }

  void add(long start, long wait, Timeline timeline) {
    steps++;
    add(Activity.WAIT, start, wait);
    for (int span = 0; span < timeline.size(); span++) {
      add(timeline.label(span), timeline.start(span), timeline.nanos(span));
    }
  }

  private void add(int label, long start, long length) {
    nanos[label - Activity.WAIT] += length;
    trace.add(activities.get(label - Activity.WAIT), steps, start, length);
  }

  void clear() {
    steps = 0;
    Arrays.fill(nanos, 0);
    trace.clear();
  }

  long steps() {
    return steps;
  }

  TimeSplit split() {
    Table table = tabulate();
    double input = table.seconds(Phase.INPUT);
    double exchange = table.seconds(Phase.EXCHANGE);
    return new TimeSplit(steps, input, table.total() - input - exchange, exchange, table.parts());
  }

  /** A row for each part of a step, and then the slowest operations. */
  public List<String> table() {
    return tabulate().lines(steps);
  }

  private Table tabulate() {
    List<Table.Entry> entries = new ArrayList<>();
    for (int i = 0; i < nanos.length; i++) {
      if (nanos[i] > 0 || i + Activity.WAIT == Timeline.EXCHANGE) {
        entries.add(new Table.Entry(activities.get(i), nanos[i] / 1e9 / Math.max(1, steps)));
      }
    }
    return new Table(entries);
  }

  /** Writes the last steps in the Trace Event format, which Perfetto opens. */
  public void writeTrace(Path file) {
    trace.write(file);
  }
}
