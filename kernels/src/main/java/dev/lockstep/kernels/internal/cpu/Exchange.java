package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.collective.Backlog;
import dev.lockstep.kernels.internal.collective.Collective;

/** One thread's part in summing tensors over the replicas. */
final class Exchange {
  private final Worker worker;
  private final Backlog.Member gradients;
  private final boolean spansProcesses;
  private final boolean sharesMemory;

  Exchange(Worker worker, Backlog gradients) {
    this.worker = worker;
    this.gradients = gradients.member(worker.replica.index());
    this.spansProcesses = worker.ofBatch.parts() > worker.replica.parts();
    this.sharesMemory = !spansProcesses && worker.replica.parts() > 1;
  }

  /** Sums a tensor in place, now. */
  void allReduce(Buffer tensor) {
    if (spansProcesses) {
      // Only a process's first thread may speak to the others.
      if (worker.share.index() == 0) {
        allReduce(tensor.offset(), tensor.elements());
      }
      worker.meet();
    } else if (sharesMemory) {
      long from = worker.share.start(tensor.elements(), Worker.CACHE_LINE);
      long to = worker.share.end(tensor.elements(), Worker.CACHE_LINE);
      allReduce(tensor.offset() + from, to - from);
      worker.meet();
    }
  }

  private void allReduce(long offset, long count) {
    worker.group.allReduce(Collective.Type.FLOAT, worker.arena.address(offset), count);
  }

  /** Takes the next gradient, which holds its sum after {@link #finish} at the latest. */
  void add(Buffer gradient) {
    if (!sharesMemory) {
      allReduce(gradient);
    } else if (worker.share.index() == 0) {
      gradients.filledTo(gradient.offset() + gradient.elements());
    }
  }

  void finish() {
    if (sharesMemory) {
      gradients.finish();
    }
  }
}
