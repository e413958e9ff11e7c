package dev.lockstep.kernels.internal.dnnl;

import static org.bytedeco.dnnl.global.dnnl.*;

import dev.lockstep.kernels.internal.dnnl.Staging.Tensor;
import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/** Products of blocks of row-major matrices. */
public final class Matrices {
  /** A block whose element (r, c) lies {@code r * rowStride + c * columnStride} floats in. */
  public record Block(long rows, long columns, long rowStride, long columnStride) {
    dnnl_memory_desc plain(Session session) {
      return session.strided(dnnl_f32, new long[] {rows, columns}, rowStride, columnStride);
    }

    /** Floats are read where they lie; a narrower copy may as well get the best layout. */
    dnnl_memory_desc operand(Session session) {
      return session.isNarrow()
          ? session.any(session.operandType, new long[] {rows, columns})
          : plain(session);
    }
  }

  private Matrices() {}

  /** Runs as {@code (a, b, result)}. */
  public static Operation product(Session session, Block a, Block b, Block result) {
    dnnl_primitive_desc desc =
        session.describe(
            "the product of " + a + " and " + b,
            out ->
                dnnl_matmul_primitive_desc_create(
                    out,
                    session.engine,
                    a.operand(session),
                    b.operand(session),
                    null,
                    result.plain(session),
                    session.attributes));
    return new Staging(
        session,
        desc,
        new Tensor(DNNL_ARG_SRC, a.plain(session)),
        new Tensor(DNNL_ARG_WEIGHTS, b.plain(session)),
        new Tensor(DNNL_ARG_DST, result.plain(session)));
  }
}
