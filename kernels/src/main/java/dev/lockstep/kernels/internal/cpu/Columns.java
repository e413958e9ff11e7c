package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.dnnl.Matrices;
import dev.lockstep.kernels.internal.dnnl.Matrices.Block;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;

/** Copies a narrow matrix into some columns of a wide one, or out of them. */
final class Columns {
  /** Runs as {@code (part, whole)}. */
  enum Form implements Operations.Recipe<Buffer> {
    INSERT,
    EXTRACT;

    /** {@code lengths} holds the whole's row length above the part's. */
    @Override
    public Operation make(Session session, Buffer part, long rows, long lengths) {
      Block narrow = new Block(rows, (int) lengths, (int) lengths, 1);
      Block wide = new Block(rows, (int) lengths, lengths >> Integer.SIZE, 1);
      if (this == INSERT) {
        return Matrices.copy(session, narrow, wide);
      }
      Operation copy = Matrices.copy(session, wide, narrow);
      return (to, from, unused) -> copy.run(from, to, unused);
    }
  }

  private final Worker worker;
  private final Operations operations;

  Columns(Worker worker, Operations operations) {
    this.worker = worker;
    this.operations = operations;
  }

  void copy(Form form, long column, int width, Buffer part, Buffer whole) {
    long stride = whole.elements() / (part.elements() / width);
    long allRows = part.count(worker.rows()) / width;
    long first = worker.share.start(allRows);
    long rows = worker.share.length(allRows);
    if (rows > 0) {
      operations
          .get(form, part, rows, stride << Integer.SIZE | width)
          .run(
              worker.arena.address(part.offset() + first * width),
              worker.arena.address(whole.offset() + first * stride + column),
              0);
    }
    worker.meet();
  }
}
