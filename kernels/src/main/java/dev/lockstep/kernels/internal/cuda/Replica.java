package dev.lockstep.kernels.internal.cuda;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.script.Ledger;
import dev.lockstep.kernels.internal.cuda.script.Link;
import dev.lockstep.kernels.internal.cuda.script.Pass;
import dev.lockstep.kernels.internal.cuda.script.Replay;
import dev.lockstep.kernels.internal.cuda.script.Station;
import dev.lockstep.kernels.internal.replicas.Counters;
import dev.lockstep.kernels.internal.replicas.Timeline;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One GPU's replica. Only the thread that owns that GPU calls it. */
final class Replica implements AutoCloseable {
  private final Context context;
  private final Share share;
  private final Runnable deadline;
  private final Station station;
  private final Conveyor conveyor;
  private final Ferry ferry;
  private final Handshake handshake;

  /** By pass, and then by the number of the shape. */
  private final Replay[][] replays;

  private @Nullable Link link;

  /** {@code deadline} throws when a wait has to end. */
  Replica(
      Context context,
      Station.Settings settings,
      Station.Images images,
      Share share,
      Runnable deadline) {
    this.context = context;
    this.share = share;
    this.deadline = deadline;
    this.station = new Station(context, settings, images);
    this.conveyor = new Conveyor(context, station, share, this::watch);
    this.ferry = new Ferry(context, station.compute(), this::watch);
    this.handshake = new Handshake(context);
    this.replays = new Replay[Pass.values().length][Shapes.KEPT];
  }

  private void watch() {
    deadline.run();
    if (link != null) {
      link.nccl().checkPeers();
    }
  }

  void connect(byte[] id) {
    link = new Link(context, station.compute(), id, share.index(), share.parts(), deadline);
  }

  void shakeHands() {
    handshake.run(Objects.requireNonNull(link), ferry, share);
  }

  /** Builds the graphs for a job's shape, in place of those that had its number. */
  void prepare(Job job) {
    Replay[] ofPass = replaysOf(job.pass);
    if (ofPass[job.shape] != null) {
      ofPass[job.shape].close();
    }
    ofPass[job.shape] = new Replay();
    ofPass[job.shape].prepare(station, job.pass, rows(job), link);
    ferry.await();
  }

  @SuppressWarnings("EnumOrdinal") // The array has a row for each pass.
  private Replay[] replaysOf(Pass pass) {
    return replays[pass.ordinal()];
  }

  void run(Job job) {
    conveyor.send(job, replaysOf(job.pass)[job.shape]);
    if (job.pass == Pass.PREDICT) {
      List<Buffer> outputs = station.layout().outputs();
      for (int i = 0; i < outputs.size(); i++) {
        Buffer output = outputs.get(i);
        int at = Math.toIntExact(share.start(job.examples) * output.elements());
        ferry.read(
            station.address(output), job.outputs[i], at, Math.toIntExact(output.count(rows(job))));
      }
    }
  }

  /** Runs a job, and waits for it. */
  void time(Job job, Timeline timeline) {
    station.stopwatch().start();
    run(job);
    station.stopwatch().stop(timeline, this::watch);
  }

  private int rows(Job job) {
    return (int) share.length(job.examples);
  }

  Conveyor conveyor() {
    return conveyor;
  }

  void write(Buffer variable, float[] values) {
    ferry.write(station.address(variable), values);
  }

  void read(Buffer variable, float[] into) {
    ferry.read(station.address(variable), into, 0, into.length);
  }

  void writeTotals(double[] totals) {
    ferry.write(station.ledger().totals(), totals);
  }

  Counters readCounters() {
    Ledger ledger = station.ledger();
    long scale = ledger.scales() ? ferry.readWord(ledger.lossScale()) : 0;
    return new Counters(
        ferry.readWord(ledger.applied()), Float.intBitsToFloat((int) scale), (int) (scale >> 32));
  }

  void writeCounters(Counters counters) {
    Ledger ledger = station.ledger();
    ferry.writeWord(ledger.applied(), counters.updates());
    if (ledger.scales() && counters.lossScale() > 0) {
      ferry.writeWord(
          ledger.lossScale(),
          (long) counters.streak() << 32 | Float.floatToIntBits(counters.lossScale()));
    }
  }

  void readTotals(double[] into) {
    ferry.read(station.ledger().totals(), into);
  }

  /** Comes before anything that waits for the GPU without a deadline. */
  void disconnect(boolean complete) {
    if (link != null) {
      link.nccl().leave(complete);
      link = null;
    }
  }

  @Override
  public void close() {
    Stream.of(replays).flatMap(Stream::of).filter(Objects::nonNull).forEach(Replay::close);
  }
}
