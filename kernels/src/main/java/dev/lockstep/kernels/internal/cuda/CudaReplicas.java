package dev.lockstep.kernels.internal.cuda;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.collective.World;
import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.libraries.Nccl;
import dev.lockstep.kernels.internal.cuda.machine.Card;
import dev.lockstep.kernels.internal.cuda.script.Pass;
import dev.lockstep.kernels.internal.cuda.script.Station;
import dev.lockstep.kernels.internal.random.InitialWeights;
import dev.lockstep.kernels.internal.random.Keys;
import dev.lockstep.kernels.internal.replicas.Counters;
import dev.lockstep.kernels.internal.replicas.NonFiniteException;
import dev.lockstep.kernels.internal.replicas.Replicas;
import dev.lockstep.kernels.internal.replicas.Timeline;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Mirrored replicas on the GPUs of one process. A step is put in line, and not waited for. */
final class CudaReplicas implements Replicas {
  private final Layout layout;
  private final long seed;
  private final World world;
  private final List<Card> cards;
  private final Context[] contexts;
  private final @Nullable Replica[] replicas;
  private final Owners owners;
  private final Job job = new Job();
  private final Map<Pass, Shapes> shapes = new EnumMap<>(Pass.class);
  private final IntConsumer running = this::runJob;
  private final IntConsumer draining = this::drain;
  private Timeline timeline = new Timeline();

  private CudaReplicas(Layout layout, long seed, World world, List<Card> cards) {
    this.layout = layout;
    this.seed = seed;
    this.world = world;
    this.cards = cards;
    this.contexts = Stream.generate(Context::new).limit(cards.size()).toArray(Context[]::new);
    this.replicas = new Replica[cards.size()];
    this.owners = new Owners(cards, this::leave);
  }

  /** With {@code linked}, sums go through NCCL; several replicas need that. */
  static CudaReplicas open(
      Station.Settings settings, long seed, World world, List<Card> cards, boolean linked) {
    Map<Integer, Station.Images> images = new HashMap<>();
    for (Card card : cards) {
      images.computeIfAbsent(card.capability(), each -> Station.Images.compile(settings, each));
    }
    CudaReplicas opened = new CudaReplicas(settings.plan().layout(), seed, world, cards);
    try {
      opened.owners.start();
      opened.owners.run(rank -> opened.build(rank, settings, images));
      if (linked) {
        opened.connect();
      }
      for (Layout.Weight weight : opened.layout.weights()) {
        opened.write(weight.buffer(), InitialWeights.of(weight, seed));
      }
      return opened;
    } catch (RuntimeException | Error e) {
      opened.owners.close();
      throw e;
    }
  }

  private void build(int rank, Station.Settings settings, Map<Integer, Station.Images> images) {
    Card card = cards.get(rank);
    contexts[rank].open(card.ordinal());
    replicas[rank] =
        new Replica(
            contexts[rank],
            settings,
            Objects.requireNonNull(images.get(card.capability())),
            world.replica(rank, cards.size()),
            owners::checkDeadline);
  }

  private void connect() {
    String ordinals = cards.stream().map(Card::ordinal).toList().toString();
    owners.advise(
        () ->
            ". This was the test of the link between GPUs " + ordinals + ". " + Handshake.advice());
    byte[][] made = {{}};
    if (world.leads()) {
      onFirst(replica -> made[0] = Nccl.newId());
    }
    byte[] id = world.broadcast(made[0], 0);
    onEach(replica -> replica.connect(id));
    onEach(Replica::shakeHands);
    owners.advise(() -> "");
  }

  private void leave(int rank, boolean inGoodOrder) {
    Replica replica = replicas[rank];
    if (replica != null) {
      replica.disconnect(inGoodOrder);
    }
    contexts[rank].settle();
    if (replica != null) {
      replica.close();
    }
    contexts[rank].close();
  }

  @Override
  public void write(Buffer variable, float[] values) {
    checkLength(variable, values);
    finishSteps();
    onEach(replica -> replica.write(variable, values));
  }

  @Override
  public void read(Buffer variable, float[] into) {
    checkLength(variable, into);
    finishSteps();
    onFirst(replica -> replica.read(variable, into));
  }

  private static void checkLength(Buffer variable, float[] values) {
    if (values.length != variable.elements()) {
      throw new IllegalArgumentException(
          variable.name() + " has " + variable.elements() + " values, not " + values.length);
    }
  }

  @Override
  public void train(float[][] batch, int rows, long step, float learningRate) {
    job.learningRate = learningRate;
    boolean profiled = timeline.isRequested() && timeline.isDetailed();
    run(profiled ? Pass.PROFILE : Pass.TRAIN, batch, rows, step, 0);
  }

  @Override
  public void time(Timeline target) {
    timeline = target;
  }

  @Override
  public void evaluate(float[][] batch, int rows, long position) {
    run(Pass.EVALUATE, batch, rows, Keys.NO_STEP, position);
  }

  @Override
  public void predict(float[][] batch, int rows, float[][] outputs) {
    world.requireAlone("predict");
    job.outputs = outputs;
    run(Pass.PREDICT, batch, rows, Keys.NO_STEP, 0);
  }

  private void run(Pass pass, float[][] batch, int rows, long number, long position) {
    if (rows < 1 || rows > (long) layout.rows() * replicas.length * world.size()) {
      throw new IllegalArgumentException("a batch of " + rows + " rows does not fit the replicas");
    }
    job.pass = pass;
    job.batch = batch;
    job.examples = rows;
    job.firstRow = world.firstRow(rows, replicas.length);
    job.number = number;
    job.key = Keys.step(seed, number);
    job.position = position;
    if (shapes.computeIfAbsent(pass, unused -> new Shapes()).assign(job)) {
      // Allocating on one GPU while another waits for it in NCCL can deadlock the process.
      owners.run(draining);
      onEach(replica -> replica.prepare(job));
    }
    owners.run(running);
    reportDivergence();
  }

  private void drain(int rank) {
    replica(rank).conveyor().drain();
  }

  private void runJob(int rank) {
    if (rank == 0 && timeline.isRequested()) {
      replica(rank).time(job, timeline);
    } else {
      replica(rank).run(job);
    }
  }

  @Override
  public void readTotals(double[] into) {
    finishSteps();
    onFirst(replica -> replica.readTotals(into));
  }

  @Override
  public void writeTotals(double[] totals) {
    finishSteps();
    onEach(replica -> replica.writeTotals(totals));
  }

  @Override
  public Counters readCounters() {
    finishSteps();
    Counters[] counters = new Counters[1];
    onFirst(replica -> counters[0] = replica.readCounters());
    return counters[0];
  }

  @Override
  public void writeCounters(Counters counters) {
    finishSteps();
    onEach(replica -> replica.writeCounters(counters));
  }

  private void finishSteps() {
    owners.run(draining);
    reportDivergence();
  }

  /** Every replica reaches the same verdicts, so the first speaks for all. */
  private void reportDivergence() {
    long failure = replica(0).conveyor().failure();
    if (failure != 0) {
      onEach(replica -> replica.conveyor().forgive());
      throw new NonFiniteException(failure - 1);
    }
  }

  private void onEach(Consumer<Replica> work) {
    owners.run(rank -> work.accept(replica(rank)));
  }

  private void onFirst(Consumer<Replica> work) {
    owners.run(
        rank -> {
          if (rank == 0) {
            work.accept(replica(0));
          }
        });
  }

  private Replica replica(int rank) {
    return Objects.requireNonNull(replicas[rank]);
  }

  @Override
  public void close() {
    try (owners) {
      if (!owners.isClosed()) {
        owners.run(draining);
      }
    }
  }
}
