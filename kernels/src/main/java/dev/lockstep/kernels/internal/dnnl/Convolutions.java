package dev.lockstep.kernels.internal.dnnl;

import static org.bytedeco.dnnl.global.dnnl.*;

import dev.lockstep.kernels.Window;
import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/**
 * Convolutions of channels-last tensors. Kernels stay in Keras's layout, and pass through the one
 * that oneDNN prefers, which differs by direction and by CPU.
 */
public final class Convolutions {
  private final Session session;
  private final Window window;
  private final Geometry at;
  private final dnnl_primitive_desc forward;

  public Convolutions(Session session, Window window, long examples) {
    this.session = session;
    this.window = window;
    this.at = new Geometry(session, window, examples);
    this.forward =
        session.describe(
            window,
            out ->
                dnnl_convolution_forward_primitive_desc_create(
                    out,
                    session.engine,
                    dnnl_forward_training,
                    dnnl_convolution_direct,
                    at.input,
                    at.anyKernel(),
                    null,
                    at.output,
                    at.strides,
                    at.gaps,
                    at.before,
                    at.after,
                    session.attributes));
  }

  /** Runs as {@code (input, kernel, output)}. */
  public Operation forward() {
    return withPackedKernel(forward, DNNL_ARG_SRC, DNNL_ARG_DST);
  }

  /** Runs as {@code (outputGradient, kernel, inputGradient)}. */
  public Operation toInput() {
    dnnl_primitive_desc desc =
        session.describe(
            window,
            out ->
                dnnl_convolution_backward_data_primitive_desc_create(
                    out,
                    session.engine,
                    dnnl_convolution_direct,
                    at.input,
                    at.anyKernel(),
                    at.output,
                    at.strides,
                    at.gaps,
                    at.before,
                    at.after,
                    forward,
                    session.attributes));
    return withPackedKernel(desc, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_SRC);
  }

  /** Runs as {@code (input, outputGradient, kernelGradient)}. */
  public Operation toKernel() {
    dnnl_primitive_desc desc =
        session.describe(
            window,
            out ->
                dnnl_convolution_backward_weights_primitive_desc_create(
                    out,
                    session.engine,
                    dnnl_convolution_direct,
                    at.input,
                    at.anyKernel(),
                    null,
                    at.output,
                    at.strides,
                    at.gaps,
                    at.before,
                    at.after,
                    forward,
                    session.attributes));
    dnnl_memory_desc packed = Primitive.layout(desc, DNNL_ARG_DIFF_WEIGHTS);
    long bytes = dnnl_memory_desc_get_size(packed);
    Primitive convolve =
        new Primitive(session, desc, DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS);
    Primitive unpack = session.reorder(packed, at.plainKernel());
    return (input, outputGradient, gradient) -> {
      long staging = session.packedKernel.reserve(bytes).address(0);
      convolve.run(input, outputGradient, staging);
      unpack.run(staging, gradient, 0);
    };
  }

  private Operation withPackedKernel(dnnl_primitive_desc desc, int source, int target) {
    dnnl_memory_desc packed = Primitive.layout(desc, DNNL_ARG_WEIGHTS);
    long bytes = dnnl_memory_desc_get_size(packed);
    Primitive pack = session.reorder(at.plainKernel(), packed);
    Primitive convolve = new Primitive(session, desc, source, DNNL_ARG_WEIGHTS, target);
    return (from, kernel, to) -> {
      long staging = session.packedKernel.reserve(bytes).address(0);
      pack.run(kernel, staging, 0);
      convolve.run(from, staging, to);
    };
  }
}
