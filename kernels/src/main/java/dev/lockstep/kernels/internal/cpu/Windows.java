package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.convolution.Algorithms;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Pools;
import dev.lockstep.kernels.internal.dnnl.Session;

/** Splits convolutions and pools among a team by example. */
final class Windows {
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
  private final CpuTile tile;

  Windows(Worker worker, Operations operations, CpuTile tile) {
    this.worker = worker;
    this.operations = operations;
    this.tile = tile;
  }

  /** Runs an operation whose result is batched. One on two tensors names the last twice. */
  void slide(Form form, Window window, Buffer first, Buffer second, Buffer third) {
    run(form, window, first, second, worker.ownAddress(third));
    worker.meet();
  }

  /** Each thread sums over its own examples, and then adds up a share of all those sums. */
  void convolveToKernel(Window window, Buffer input, Buffer outputGradient, Buffer gradient) {
    long count = gradient.elements();
    run(Form.CONVOLVE_TO_KERNEL, window, input, outputGradient, Partials.own(worker, count));
    int busy = Math.min(worker.rows(), worker.share.parts());
    Partials.addUp(worker, busy, gradient.offset(), count, tile);
    worker.meet();
  }

  private void run(Form form, Window window, Buffer first, Buffer second, long third) {
    if (worker.ownRows() > 0) {
      operations
          .get(form, window, worker.ownRows(), 0, 0)
          .run(worker.ownAddress(first), worker.ownAddress(second), third);
    }
  }
}
