package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.dnnl.Matrices;
import dev.lockstep.kernels.internal.dnnl.Matrices.Block;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;

/** Copies a narrow matrix into some columns of a wide one, or out of them. */
final class Columns {
  enum Form implements Operations.Recipe<Buffer> {
    INSERT,
    EXTRACT;

    @Override
    public Operation make(Session session, Buffer part, long rows, long width, long stride) {
      Block narrow = new Block(rows, width, width, 1);
      Block wide = new Block(rows, width, stride, 1);
      return this == INSERT
          ? Matrices.copy(session, narrow, wide)
          : Matrices.copy(session, wide, narrow);
    }
  }

  private final Worker worker;
  private final Operations operations;

  Columns(Worker worker, Operations operations) {
    this.worker = worker;
    this.operations = operations;
  }

  void copy(Form form, long column, long width, Buffer part, Buffer whole) {
    long stride = whole.elements() / (part.elements() / width);
    long allRows = part.count(worker.rows()) / width;
    long first = worker.share.start(allRows);
    long rows = worker.share.length(allRows);
    if (rows > 0) {
      long narrow = worker.arena.address(part.offset() + first * width);
      long wide = worker.arena.address(whole.offset() + first * stride + column);
      boolean inserts = form == Form.INSERT;
      operations
          .get(form, part, rows, width, stride)
          .run(inserts ? narrow : wide, inserts ? wide : narrow, 0);
    }
    worker.meet();
  }
}
