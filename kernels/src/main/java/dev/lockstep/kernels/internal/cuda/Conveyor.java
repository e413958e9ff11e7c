package dev.lockstep.kernels.internal.cuda;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.driver.Event;
import dev.lockstep.kernels.internal.cuda.driver.Pinned;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import dev.lockstep.kernels.internal.cuda.script.Ledger;
import dev.lockstep.kernels.internal.cuda.script.Pass;
import dev.lockstep.kernels.internal.cuda.script.Replay;
import dev.lockstep.kernels.internal.cuda.script.Station;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.stream.Stream;

/**
 * Carries batches to a GPU while it works on earlier ones. A slot is pinned memory and its twin on
 * the device; both are refilled only once the step that used them is over. That also limits how far
 * the host runs ahead, and is when it learns whether that step diverged.
 */
final class Conveyor {
  private static final int SLOTS = 3;
  private static final int HEADER_FLOATS = 64;

  private record Slot(Pinned batch, long device, Event arrived, Pinned failure, Event done) {}

  private final Station station;
  private final Share share;
  private final Runnable watch;
  private final Buffer[] ports;
  private final Queue uploads;
  private final Slot[] slots = new Slot[SLOTS];
  private int next;
  private long failure;

  Conveyor(Context context, Station station, Share share, Runnable watch) {
    this.station = station;
    this.share = share;
    this.watch = watch;
    this.ports = station.layout().ports().toArray(Buffer[]::new);
    this.uploads = context.queue(false);
    int rows = station.layout().rows();
    long floats = HEADER_FLOATS + Stream.of(ports).mapToLong(port -> port.count(rows)).sum();
    long bytes = floats * Float.BYTES;
    for (int i = 0; i < SLOTS; i++) {
      long device = context.allocate(bytes, "a batch that waits its turn");
      Pinned report = context.pin(Long.BYTES);
      report.setWord(0, 0);
      slots[i] = new Slot(context.pin(bytes), device, context.event(), report, context.event());
    }
  }

  /** Puts a batch and its pass in line. The job's arrays are free when this returns. */
  void send(Job job, Replay replay) {
    Slot slot = slots[next];
    next = (next + 1) % SLOTS;
    await(slot);
    Queue compute = station.compute();
    uploads.upload(slot.batch(), slot.device(), fill(slot.batch(), job) * Float.BYTES);
    compute.follow(uploads, slot.arrived());
    unload(slot.device(), job);
    replay.run();
    compute.download(station.ledger().failure(), slot.failure(), Long.BYTES);
    compute.mark(slot.done());
  }

  /** Returns the floats written. */
  private long fill(Pinned slot, Job job) {
    long first = share.start(job.examples);
    Ledger.writeHeader(
        slot, job.key, job.position + first, job.number, job.examples, job.learningRate);
    long at = HEADER_FLOATS;
    for (int port = 0; port < ports.length; port++) {
      int count = count(port, job);
      if (count > 0) {
        slot.write(
            at,
            job.batch[port],
            Math.toIntExact((first - job.firstRow) * ports[port].elements()),
            count);
        at += count;
      }
    }
    return at;
  }

  /** A graph's addresses are fixed, so the batch moves on into the arena. */
  private void unload(long slot, Job job) {
    station.compute().copy(slot, station.ledger().step(), Ledger.HEADER_BYTES);
    long at = slot + HEADER_FLOATS * Float.BYTES;
    for (int port = 0; port < ports.length; port++) {
      long bytes = (long) count(port, job) * Float.BYTES;
      station.compute().copy(at, station.address(ports[port]), bytes);
      at += bytes;
    }
  }

  private int count(int port, Job job) {
    boolean unread = job.pass == Pass.PREDICT && station.layout().isLabel(ports[port]);
    return unread ? 0 : Math.toIntExact(ports[port].count((int) share.length(job.examples)));
  }

  /** Waits for every step. */
  void drain() {
    for (Slot slot : slots) {
      await(slot);
    }
  }

  private void await(Slot slot) {
    slot.done().await(watch);
    failure = Math.max(failure, slot.failure().word(0));
  }

  /** One more than the number of a step that is known to have diverged, or 0. */
  long failure() {
    return failure;
  }

  /** Lets steps take effect again, after one that diverged has been reported. */
  void forgive() {
    drain();
    for (Slot slot : slots) {
      slot.failure().setWord(0, 0);
    }
    station.compute().fill(station.ledger().failure(), 0, Long.BYTES / Float.BYTES);
    failure = 0;
  }
}
