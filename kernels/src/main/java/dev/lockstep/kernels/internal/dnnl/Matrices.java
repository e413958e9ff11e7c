package dev.lockstep.kernels.internal.dnnl;

import static org.bytedeco.dnnl.global.dnnl.*;

import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/** Products of blocks of row-major matrices. */
public final class Matrices {
  /** A block whose element (r, c) lies {@code r * rowStride + c * columnStride} floats in. */
  public record Block(long rows, long columns, long rowStride, long columnStride) {
    dnnl_memory_desc plain(Session session) {
      return session.strided(new long[] {rows, columns}, rowStride, columnStride);
    }

    /** A single row may have any stride, but sgemm refuses one shorter than the row. */
    long leadingStride() {
      return Math.max(rowStride, columns);
    }
  }

  private record Operands(Block a, Block b) {
    @Override
    public String toString() {
      return "the product of " + a + " and " + b;
    }
  }

  private static final long DEEP = 1024;
  private static final long SHALLOW = 128;
  private static final long WIDE = 256;
  private static final long FEW_ROWS = 16;

  private Matrices() {}

  /** Runs as {@code (from, to)}. */
  public static Operation copy(Session session, Block from, Block to) {
    return session.reorder(from.plain(session), to.plain(session));
  }

  /** Runs as {@code (a, b, result)}. */
  public static Operation product(Session session, Block a, Block b, Block result) {
    return packingPays(a, b) ? packed(a, b, result) : inPlace(session, a, b, result);
  }

  private static boolean packingPays(Block a, Block b) {
    if (b.columnStride != 1) {
      return false;
    }
    // The primitive walks down b where it lies, and down a deep one misses the cache at every row.
    boolean deep = a.rows >= FEW_ROWS && b.rows >= DEEP;
    // Many rows repay a packed b at any depth.
    return deep || (a.rows >= WIDE && (a.columnStride == 1 || transposesSlowly(a, b)));
  }

  /** The primitive may transpose a again for each part of a wide b, which only depth repays. */
  private static boolean transposesSlowly(Block a, Block b) {
    if (b.rows <= SHALLOW) {
      return b.columns >= WIDE;
    }
    boolean large = Library.hasAvx512() ? b.columns >= WIDE : b.columns >= DEEP && a.rows > WIDE;
    return large && b.rowStride >= 2 * a.columnStride;
  }

  private static Operation packed(Block a, Block b, Block result) {
    Gemm gemm = new Gemm();
    boolean transposed = a.columnStride != 1;
    long aStride = transposed ? a.columnStride : a.leadingStride();
    return (left, right, target) ->
        gemm.left(left, aStride, transposed)
            .right(right, b.leadingStride(), false)
            .into(target, result.leadingStride(), a.rows, a.columns, b.columns, false);
  }

  private static Operation inPlace(Session session, Block a, Block b, Block result) {
    dnnl_primitive_desc desc =
        session.describe(
            new Operands(a, b),
            out ->
                dnnl_matmul_primitive_desc_create(
                    out,
                    session.engine,
                    a.plain(session),
                    b.plain(session),
                    null,
                    result.plain(session),
                    session.attributes));
    return new Primitive(session, desc, DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST);
  }
}
