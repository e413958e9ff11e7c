package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.convolution.Algorithms;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Pools;
import dev.lockstep.kernels.internal.dnnl.Session;
import java.util.Arrays;

/** Splits convolutions and pools among a team by example. */
final class Windows {
  private static final int CHUNK = 2048;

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
    public Operation make(Session session, Window window, long examples, long unused) {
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
    long bytes = gradient.elements() * Float.BYTES;
    long partial = worker.partialGradient.reserve(bytes).address(0);
    run(Form.CONVOLVE_TO_KERNEL, window, input, outputGradient, partial);
    worker.meet();
    float[] sum = tile.scratch(0, CHUNK);
    float[] addend = tile.scratch(1, CHUNK);
    long end = worker.share.end(gradient.elements(), Worker.CACHE_LINE);
    for (long at = worker.share.start(gradient.elements(), Worker.CACHE_LINE);
        at < end;
        at += CHUNK) {
      int n = (int) Math.min(CHUNK, end - at);
      Arrays.fill(sum, 0, n, 0);
      for (Worker mate : worker.team) {
        if (mate.ownRows() > 0) {
          mate.partialGradient.reserve(bytes).read(at, addend, 0, n);
          Lanes.add(addend, sum, n);
        }
      }
      worker.arena.write(gradient.offset() + at, sum, 0, n);
    }
    worker.meet();
  }

  private void run(Form form, Window window, Buffer first, Buffer second, long third) {
    if (worker.ownRows() > 0) {
      operations
          .get(form, window, worker.ownRows(), 0)
          .run(worker.ownAddress(first), worker.ownAddress(second), third);
    }
  }
}
