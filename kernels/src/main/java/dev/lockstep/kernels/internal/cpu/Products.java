package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.internal.dnnl.Matrices;
import dev.lockstep.kernels.internal.dnnl.Matrices.Block;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;
import dev.lockstep.kernels.internal.memory.Arena;

/**
 * Splits a matrix product among a team along the longer side of its result, so that no partial sums
 * arise and the larger operand is read only once.
 */
final class Products {
  /** The three products of a dense layer, each {@code [m, k] × [k, n]}. */
  enum Form implements Operations.Recipe<Product> {
    FORWARD,
    TO_INPUT,
    TO_KERNEL;

    long m(Product product, long rows) {
      return this == TO_KERNEL ? product.inputs() : rows;
    }

    long n(Product product) {
      return this == TO_INPUT ? product.inputs() : product.units();
    }

    long k(Product product, long rows) {
      return this == FORWARD ? product.inputs() : this == TO_INPUT ? product.units() : rows;
    }

    boolean splitsRows(Product product, long rows) {
      return m(product, rows) >= n(product);
    }

    @Override
    public Operation make(Session session, Product product, long rows, long part) {
      long m = m(product, rows);
      long n = n(product);
      long k = k(product, rows);
      long ownM = splitsRows(product, rows) ? part : m;
      long ownN = splitsRows(product, rows) ? n : part;
      Block a = this == TO_KERNEL ? new Block(ownM, k, 1, m) : new Block(ownM, k, k, 1);
      Block b = this == TO_INPUT ? new Block(k, ownN, 1, k) : new Block(k, ownN, n, 1);
      return Matrices.product(session, a, b, new Block(ownM, ownN, n, 1));
    }
  }

  private final Worker worker;
  private final Operations operations;

  Products(Worker worker, Operations operations) {
    this.worker = worker;
    this.operations = operations;
  }

  void multiply(Form form, Product product, Buffer a, Buffer b, Buffer result) {
    long rows = product.positions() * worker.rows();
    if (rows > 0) {
      multiplyShare(form, product, rows, a.offset(), b.offset(), result.offset());
    } else if (form == Form.TO_KERNEL) {
      worker.clear(result);
    }
    worker.meet();
  }

  private void multiplyShare(Form form, Product product, long rows, long a, long b, long result) {
    long n = form.n(product);
    long k = form.k(product, rows);
    boolean byRows = form.splitsRows(product, rows);
    long side = byRows ? form.m(product, rows) : n;
    int unit = byRows ? 1 : Worker.CACHE_LINE;
    long from = worker.share.start(side, unit);
    long part = worker.share.end(side, unit) - from;
    if (part > 0) {
      long intoA = !byRows ? 0 : form == Form.TO_KERNEL ? from : from * k;
      long intoB = byRows ? 0 : form == Form.TO_INPUT ? from * k : from;
      long intoResult = byRows ? from * n : from;
      Arena arena = worker.arena;
      operations
          .get(form, product, rows, part)
          .run(
              arena.address(a + intoA),
              arena.address(b + intoB),
              arena.address(result + intoResult));
    }
  }
}
