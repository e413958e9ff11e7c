package dev.lockstep.kernels.internal.dnnl;

import static org.bytedeco.dnnl.global.dnnl.*;

import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/** Products of blocks of row-major matrices. */
public final class Matrices {
  /** A block whose element (r, c) lies {@code r * rowStride + c * columnStride} floats in. */
  public record Block(long rows, long columns, long rowStride, long columnStride) {
    dnnl_memory_desc describe(Session session) {
      return session.strided(new long[] {rows, columns}, rowStride, columnStride);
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
                    a.describe(session),
                    b.describe(session),
                    null,
                    result.describe(session),
                    session.attributes));
    return new Primitive(session, desc, DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST);
  }
}
