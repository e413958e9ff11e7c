package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.Step;
import dev.lockstep.kernels.internal.collective.AcrossProcesses;
import dev.lockstep.kernels.internal.collective.Backlog;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.collective.SharedMemory;
import dev.lockstep.kernels.internal.collective.World;
import dev.lockstep.kernels.internal.dnnl.Library;
import dev.lockstep.kernels.internal.memory.Arena;
import dev.lockstep.kernels.internal.outline.TimedDevice;
import dev.lockstep.kernels.internal.random.InitialWeights;
import dev.lockstep.kernels.internal.random.Keys;
import dev.lockstep.kernels.internal.replicas.Counters;
import dev.lockstep.kernels.internal.replicas.NonFiniteException;
import dev.lockstep.kernels.internal.replicas.Replicas;
import dev.lockstep.kernels.internal.replicas.Timeline;
import dev.lockstep.kernels.internal.threads.Barrier;
import dev.lockstep.kernels.internal.threads.Crew;
import dev.lockstep.kernels.internal.threads.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Mirrored replicas in one process, which sum through shared memory. */
final class CpuReplicas implements Replicas {
  private final Layout layout;
  private final Step step;
  private final World world;
  private final long seed;
  private final Job job;
  private final List<Arena> arenas = new ArrayList<>();
  private final List<CpuDevice> devices = new ArrayList<>();
  private final Crew crew;
  private final Ledger ledger;
  private final IntConsumer training = pass(this::train);
  private final IntConsumer evaluation = pass(this::evaluate);
  private final IntConsumer prediction = pass(this::predict);
  private @Nullable TimedDevice timed;
  private boolean closed;

  private CpuReplicas(Layout.Plan plan, World world, int replicas, int threads, long seed) {
    this.layout = plan.layout();
    this.step = plan.step();
    this.world = world;
    this.seed = seed;
    this.ledger = new Ledger(layout);
    this.crew =
        new Crew(
            replicas * threads,
            index -> "lockstep-replica-" + index / threads + "." + index % threads);
    this.job = new Job(crew.barrier(replicas * threads));
  }

  static CpuReplicas open(Layout.Plan plan, World world, int replicas, int threads, long seed) {
    CpuReplicas opened = new CpuReplicas(plan, world, replicas, threads, seed);
    try {
      opened.build(replicas, threads);
      return opened;
    } catch (RuntimeException | Error e) {
      opened.close();
      throw e;
    }
  }

  /** The threads with the same place in each team form a group, for sums that cannot wait. */
  private void build(int replicas, int threads) {
    for (int rank = 0; rank < replicas; rank++) {
      Arena arena = new Arena(ledger.arenaBytes());
      arenas.add(arena);
      int slots = rank == 0 ? layout.slots().size() : 0;
      arena.clear(0, layout.flatWeights().elements() * (2 + slots));
    }
    Buffer flat = layout.flatGradients();
    Backlog gradients =
        new Backlog(arenas, flat.offset(), flat.offset() + flat.elements(), job.everyone);
    List<Barrier> groups = Stream.generate(() -> crew.barrier(replicas)).limit(threads).toList();
    for (int rank = 0; rank < replicas; rank++) {
      Team team =
          new Team(
              arenas,
              new Share(rank, replicas),
              world.replica(rank, replicas),
              crew.barrier(threads),
              threads);
      for (int thread = 0; thread < threads; thread++) {
        Collective group =
            world.size() > 1
                ? new AcrossProcesses(arenas, rank, groups.get(thread), world)
                : new SharedMemory(arenas, rank, groups.get(thread));
        devices.add(new CpuDevice(team.join(job, layout, group), ledger, gradients));
      }
    }
    layout.weights().forEach(weight -> write(weight.buffer(), InitialWeights.of(weight, seed)));
  }

  @Override
  public void write(Buffer variable, float[] values) {
    int count = checkedLength(variable, values);
    arenas.forEach(arena -> arena.write(variable.offset(), values, 0, count));
  }

  @Override
  public void read(Buffer variable, float[] into) {
    int count = checkedLength(variable, into);
    arenas.get(0).read(variable.offset(), into, 0, count);
  }

  private int checkedLength(Buffer variable, float[] values) {
    if (closed) {
      throw new IllegalStateException("the replicas are closed");
    }
    if (values.length != variable.elements()) {
      throw new IllegalArgumentException(
          variable.name() + " has " + variable.elements() + " values, not " + values.length);
    }
    return values.length;
  }

  @Override
  public void train(float[][] batch, int rows, long number, float learningRate) {
    job.learningRate = learningRate;
    run(training, batch, rows, number, 0);
    if (!ledger.isFinite()) {
      throw new NonFiniteException(number);
    }
    ledger.post(arenas.get(0));
    job.updates++;
  }

  @Override
  public void time(Timeline timeline) {
    timed = new TimedDevice(devices.get(0), timeline);
  }

  @Override
  public void evaluate(float[][] batch, int rows, long position) {
    run(evaluation, batch, rows, Keys.NO_STEP, position);
    ledger.post(arenas.get(0));
  }

  @Override
  public void predict(float[][] batch, int rows, float[][] outputs) {
    world.requireAlone("predict");
    job.outputs = outputs;
    run(prediction, batch, rows, Keys.NO_STEP, 0);
  }

  private void run(IntConsumer pass, float[][] batch, int rows, long number, long position) {
    if (rows < 1 || rows > (long) layout.rows() * arenas.size() * world.size()) {
      throw new IllegalArgumentException("a batch of " + rows + " rows does not fit the replicas");
    }
    job.batch = batch;
    job.examples = rows;
    job.firstRow = world.firstRow(rows, arenas.size());
    job.key = Keys.step(seed, number);
    job.position = position;
    crew.run(pass);
  }

  /**
   * The first thread is the caller's, whose arithmetic and OpenMP must be its own again afterwards.
   */
  private IntConsumer pass(IntConsumer work) {
    return index -> {
      int openMpThreads = Library.stayOnThisThread();
      Subnormals subnormals = devices.get(index).worker().subnormals;
      subnormals.flush();
      try {
        work.accept(index);
      } finally {
        subnormals.restore();
        Library.restoreThreads(openMpThreads);
      }
    };
  }

  private void train(int index) {
    if (index == 0 && timed != null && timed.start()) {
      begin(index, true);
      step.train(timed);
      timed.stop();
    } else {
      step.train(begin(index, true));
    }
  }

  private void evaluate(int index) {
    CpuDevice device = begin(index, true);
    step.evaluate(device);
    ledger.sumTallies(device.worker());
  }

  private void predict(int index) {
    CpuDevice device = begin(index, false);
    step.predict(device);
    device.worker().deliver();
  }

  private CpuDevice begin(int index, boolean withLabels) {
    CpuDevice device = devices.get(index);
    device.worker().receive(withLabels);
    return device;
  }

  @Override
  public void readTotals(double[] into) {
    ledger.readTotals(into);
  }

  @Override
  public void writeTotals(double[] totals) {
    ledger.writeTotals(totals);
  }

  @Override
  public Counters readCounters() {
    return new Counters(job.updates, 0, 0);
  }

  @Override
  public void writeCounters(Counters counters) {
    job.updates = counters.updates();
  }

  @Override
  public void close() {
    closed = true;
    crew.close();
    devices.forEach(CpuDevice::close);
    arenas.forEach(Arena::close);
    Arena.returnFreed();
  }
}
