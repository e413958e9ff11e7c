package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.internal.dnnl.Matrices;
import dev.lockstep.kernels.internal.dnnl.Matrices.Block;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;
import dev.lockstep.kernels.internal.threads.Share;

/**
 * Splits a matrix product among a team along the longer side of its result, so that the larger
 * operand is read only once. A deep product with a small result is split along its depth, so that
 * both are.
 */
final class Products {
  /** A product is deep from this many times its result's longer side. */
  private static final long DEEP = 8;

  private static final long LEAST_DEPTH_PER_THREAD = 256;

  /** Each thread's partial result should stay in its cache. */
  private static final long LARGEST_PARTIAL = 1 << 17;

  private static final Share WHOLE = new Share(0, 1);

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

    /** How many floats into the left operand a cell lies. */
    long left(Product product, long row, long column) {
      return this == TO_KERNEL ? column * product.inputs() + row : row * k(product, 0) + column;
    }

    long right(Product product, long row, long column) {
      return this == TO_INPUT ? column * product.units() + row : row * product.units() + column;
    }

    @Override
    public Operation make(Session session, Product product, long m, long k, long n) {
      return Matrices.product(
          session,
          new Block(m, k, left(product, 1, 0), left(product, 0, 1)),
          new Block(k, n, right(product, 1, 0), right(product, 0, 1)),
          new Block(m, n, n(product), 1));
    }
  }

  private final Worker worker;
  private final Operations operations;
  private final CpuTile tile;

  Products(Worker worker, Operations operations, CpuTile tile) {
    this.worker = worker;
    this.operations = operations;
    this.tile = tile;
  }

  void multiply(Form form, Product product, Buffer a, Buffer b, Buffer result) {
    long rows = product.positions() * worker.rows();
    if (rows > 0) {
      multiplyShare(form, product, rows, a, b, result);
    } else if (form == Form.TO_KERNEL) {
      worker.clear(result);
    }
    worker.meet();
  }

  private void multiplyShare(
      Form form, Product product, long rows, Buffer a, Buffer b, Buffer result) {
    long m = form.m(product, rows);
    long k = form.k(product, rows);
    long n = form.n(product);
    boolean deep = isDeep(m, k, n);
    Share ofM = !deep && m >= n ? worker.share : WHOLE;
    Share ofN = !deep && m < n ? worker.share : WHOLE;
    Share ofK = deep ? worker.share : WHOLE;
    long row = ofM.start(m);
    long depth = ofK.start(k, Worker.CACHE_LINE);
    long column = ofN.start(n, Worker.CACHE_LINE);
    long ownM = ofM.end(m) - row;
    long ownK = ofK.end(k, Worker.CACHE_LINE) - depth;
    long ownN = ofN.end(n, Worker.CACHE_LINE) - column;
    if (ownM > 0 && ownN > 0) {
      operations
          .get(form, product, ownM, ownK, ownN)
          .run(
              worker.arena.address(a.offset() + form.left(product, row, depth)),
              worker.arena.address(b.offset() + form.right(product, depth, column)),
              deep
                  ? Partials.own(worker, m * n)
                  : worker.arena.address(result.offset() + row * n + column));
    }
    if (deep) {
      Partials.addUp(worker, worker.share.parts(), result.offset(), m * n, tile);
    }
  }

  private boolean isDeep(long m, long k, long n) {
    int threads = worker.share.parts();
    return threads > 1
        && k >= Math.max(DEEP * Math.max(m, n), LEAST_DEPTH_PER_THREAD * threads)
        && m * n <= LARGEST_PARTIAL;
  }
}
