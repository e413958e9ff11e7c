package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.convolution.Algorithms;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Pools;
import dev.lockstep.kernels.internal.dnnl.Session;
import dev.lockstep.kernels.internal.threads.Pieces;

/** Splits convolutions and pools among a team by example. */
final class Windows {
  /** Each piece lays out the kernel again, which so many outputs of each filter repay. */
  private static final long FEWEST_POSITIONS = 1024;

  /** What can be done with a window. */
  enum Form implements Operations.Recipe<Window> {
    CONVOLVE,
    CONVOLVE_TO_INPUT,
    CONVOLVE_TO_KERNEL,
    MAX,
    MAX_WITH_WINNERS,
    MAX_TO_INPUT,
    AVERAGE,
    AVERAGE_TO_INPUT;

    @Override
    public Operation make(
        Session session, Window window, long examples, long unusedY, long unusedZ) {
      return switch (this) {
        case CONVOLVE -> Algorithms.choose(session, window, examples).forward();
        case CONVOLVE_TO_INPUT -> Algorithms.choose(session, window, examples).toInput();
        case CONVOLVE_TO_KERNEL -> Algorithms.choose(session, window, examples).toKernel();
        case MAX -> new Pools(session, window, examples).max();
        case MAX_WITH_WINNERS -> new Pools(session, window, examples).maxWithWinners();
        case MAX_TO_INPUT -> new Pools(session, window, examples).maxToInput();
        case AVERAGE -> new Pools(session, window, examples).average();
        case AVERAGE_TO_INPUT -> new Pools(session, window, examples).averageToInput();
      };
    }
  }

  private final Worker worker;
  private final Operations operations;
  private final Partials partials;

  Windows(Worker worker, Operations operations, Partials partials) {
    this.worker = worker;
    this.operations = operations;
    this.partials = partials;
  }

  /** Runs an operation whose pieces write apart. One on two tensors names the last twice. */
  void slide(Form form, Window window, Buffer first, Buffer second, Buffer third) {
    Pieces pieces = cut(form, window, fewestExamples(window));
    while (pieces.next()) {
      run(form, window, first, second, address(third));
    }
    worker.meet();
  }

  /** Each piece sums over its own examples, and then each thread adds up a share of the sums. */
  void convolveToKernel(Window window, Buffer input, Buffer outputGradient, Buffer gradient) {
    if (worker.team.length == 1 && worker.rows() > 0) {
      slide(Form.CONVOLVE_TO_KERNEL, window, input, outputGradient, gradient);
      return;
    }
    long shortest =
        gradient.elements() <= Partials.SMALL ? fewestExamples(window) : Pieces.NO_SPARES;
    Pieces pieces = cut(Form.CONVOLVE_TO_KERNEL, window, shortest);
    partials.start(gradient.elements());
    while (pieces.next()) {
      run(Form.CONVOLVE_TO_KERNEL, window, input, outputGradient, partials.address());
    }
    partials.addUp(Math.min(worker.rows(), worker.team.length), gradient.offset());
    worker.meet();
  }

  private Pieces cut(Form form, Window window, long shortest) {
    Pieces pieces = worker.pieces.cut(worker.rows(), 1, shortest);
    if (pieces.spareLength() > 0) {
      // Made now, so that no later step allocates it on first winning a spare.
      operations.get(form, window, pieces.spareLength(), 0, 0);
    }
    return pieces;
  }

  private static long fewestExamples(Window window) {
    long positions = 1;
    for (int axis = 0; axis < window.axes().size(); axis++) {
      positions *= window.axes().get(axis).output();
    }
    return (FEWEST_POSITIONS + positions - 1) / positions;
  }

  private void run(Form form, Window window, Buffer first, Buffer second, long third) {
    operations
        .get(form, window, worker.pieces.length(), 0, 0)
        .run(address(first), address(second), third);
  }

  /** Where the piece in hand starts in a batched tensor, or where a shared one does. */
  private long address(Buffer buffer) {
    long example = buffer.batched() ? worker.pieces.start() : 0;
    return worker.arena.address(buffer.offset() + example * buffer.elements());
  }
}
