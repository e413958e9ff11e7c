package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.internal.dnnl.Matrices;
import dev.lockstep.kernels.internal.dnnl.Matrices.Block;
import dev.lockstep.kernels.internal.dnnl.Operation;
import dev.lockstep.kernels.internal.dnnl.Session;
import dev.lockstep.kernels.internal.threads.Pieces;

/**
 * Splits a matrix product among a team along the longer side of its result, so that the larger
 * operand is read only once. A deep product with a small result is split along its depth, so that
 * both are.
 */
final class Products {
  /** A product is deep from this many times its result's longer side. */
  private static final long DEEP = 8;

  private static final long LEAST_DEPTH_PER_THREAD = 256;

  /** Each piece packs the other operand again, or has a partial result to be added. */
  private static final long SHORTEST_PIECE = 512;

  private static final long FEWEST_MULTIPLICATIONS = 1 << 22;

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
      return switch (this) {
        case FORWARD -> row * product.inputs() + column;
        case TO_INPUT -> row * product.units() + column;
        case TO_KERNEL -> column * product.inputs() + row;
      };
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

  /** The size along which a product is cut. */
  private enum Side {
    M,
    K,
    N
  }

  private final Worker worker;
  private final Operations operations;
  private final Partials partials;

  Products(Worker worker, Operations operations, Partials partials) {
    this.worker = worker;
    this.operations = operations;
    this.partials = partials;
  }

  void multiply(Form form, Product product, Buffer a, Buffer b, Buffer result) {
    long rows = product.positions() * worker.rows();
    if (rows > 0) {
      multiplyPieces(form, product, rows, a, b, result);
    } else if (form == Form.TO_KERNEL) {
      worker.clear(result);
    }
    worker.meet();
  }

  private void multiplyPieces(
      Form form, Product product, long rows, Buffer a, Buffer b, Buffer result) {
    long m = form.m(product, rows);
    long k = form.k(product, rows);
    long n = form.n(product);
    Side side = isDeep(m, k, n) ? Side.K : m >= n ? Side.M : Side.N;
    long length = side == Side.K ? k : Math.max(m, n);
    long shortest = Math.max(SHORTEST_PIECE, FEWEST_MULTIPLICATIONS / (m * k * n / length));
    Pieces pieces = worker.pieces.cut(length, side == Side.M ? 1 : Worker.CACHE_LINE, shortest);
    if (side == Side.K) {
      partials.start(m * n);
    }
    if (pieces.spareLength() > 0) {
      // Made now, so that no later step allocates it on first winning a spare.
      operation(form, product, rows, side, pieces.spareLength());
    }
    while (pieces.next()) {
      long row = side == Side.M ? pieces.start() : 0;
      long depth = side == Side.K ? pieces.start() : 0;
      long column = side == Side.N ? pieces.start() : 0;
      operation(form, product, rows, side, pieces.length())
          .run(
              worker.arena.address(a.offset() + form.left(product, row, depth)),
              worker.arena.address(b.offset() + form.right(product, depth, column)),
              side == Side.K
                  ? partials.address()
                  : worker.arena.address(result.offset() + row * n + column));
    }
    if (side == Side.K) {
      partials.addUp(worker.team.length, result.offset());
    }
  }

  private Operation operation(Form form, Product product, long rows, Side side, long length) {
    return operations.get(
        form,
        product,
        side == Side.M ? length : form.m(product, rows),
        side == Side.K ? length : form.k(product, rows),
        side == Side.N ? length : form.n(product));
  }

  private boolean isDeep(long m, long k, long n) {
    int threads = worker.share.parts();
    return threads > 1
        && k >= Math.max(DEEP * Math.max(m, n), LEAST_DEPTH_PER_THREAD * threads)
        && m * n <= Partials.SMALL;
  }
}
