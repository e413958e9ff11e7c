package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.driver.Cubin;
import dev.lockstep.kernels.internal.cuda.driver.Format;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import dev.lockstep.kernels.internal.cuda.libraries.Blas;
import dev.lockstep.kernels.internal.cuda.libraries.Dnn;
import dev.lockstep.kernels.internal.cuda.machine.Nvrtc;
import dev.lockstep.kernels.internal.cuda.machine.Source;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One replica's memory, queues, kernels and library handles. */
public final class Station {
  /**
   * What all replicas have in common.
   *
   * @param narrow the format of products; {@code FLOAT32} unless precision is mixed
   * @param blocks the most blocks in a grid, which fixes the order of every sum
   * @param workspaceLimit the bytes that one convolution may use
   */
  public record Settings(Layout.Plan plan, Format narrow, int blocks, long workspaceLimit) {}

  /** The compiled kernels for one architecture. */
  @SuppressWarnings("ArrayRecordComponent") // They are only loaded, never compared.
  public record Images(int capability, byte[] fused, byte[] operations) {
    public static Images compile(Settings settings, int capability) {
      Class<?> step = settings.plan().step().getClass();
      Source fused = Source.beside(step, step.getSimpleName() + ".cu");
      Source operations = Source.beside(Station.class, "operations.cu");
      return new Images(
          capability,
          Nvrtc.cubin(fused, capability, settings.narrow()),
          Nvrtc.cubin(operations, capability, settings.narrow()));
    }
  }

  final Context context;
  final Settings settings;
  final Cubin fused;
  final Cubin operations;
  final Blas blas;

  /** Holds what one operation needs. */
  final Workspace scratch = new Workspace();

  /** Holds the weights in the forms that the libraries need, for one pass. */
  final Workspace copies = new Workspace();

  private final Queue compute;
  private final Stopwatch stopwatch;
  private final long arena;
  private final Ledger ledger;
  private @Nullable Dnn dnn;

  public Station(Context context, Settings settings, Images images) {
    Layout layout = settings.plan().layout();
    this.context = context;
    this.settings = settings;
    this.compute = context.queue(false);
    this.stopwatch = new Stopwatch(context, compute);
    this.arena = context.allocate(layout.bytes(), "the model");
    this.ledger =
        new Ledger(context, compute, layout.tallies(), settings.blocks(), settings.narrow());
    this.fused = context.load(images.fused());
    this.operations = context.load(images.operations());
    this.blas = new Blas(context, compute, images.capability());
    List<Buffer> flat = new ArrayList<>(List.of(layout.flatWeights(), layout.flatGradients()));
    flat.addAll(layout.slots());
    flat.forEach(buffer -> compute.fill(address(buffer), 0, buffer.elements()));
  }

  public Layout layout() {
    return settings.plan().layout();
  }

  public Queue compute() {
    return compute;
  }

  public Stopwatch stopwatch() {
    return stopwatch;
  }

  public Ledger ledger() {
    return ledger;
  }

  public long address(Buffer buffer) {
    return arena + buffer.offset() * Float.BYTES;
  }

  /** It is slow to start and takes much memory, so a model without convolutions goes without. */
  Dnn dnn() {
    if (dnn == null) {
      dnn = new Dnn(context, compute);
    }
    return dnn;
  }
}
