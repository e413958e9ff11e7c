package dev.lockstep.kernels.internal.dnnl;

import static org.bytedeco.dnnl.global.dnnl.*;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.dnnl.Staging.Tensor;
import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/**
 * oneDNN's own convolutions of channels-last tensors. Kernels stay in Keras's layout, and pass
 * through the one that oneDNN prefers, which differs by direction and by CPU.
 */
public final class Convolutions implements Directions {
  private final Session session;
  private final Window window;
  private final Geometry at;
  private final dnnl_memory_desc input;
  private final dnnl_memory_desc output;
  private final dnnl_primitive_desc forward;

  public Convolutions(Session session, Window window, long examples) {
    this.session = session;
    this.window = window;
    this.at = new Geometry(session, window, examples);
    this.input = at.input(dnnl_f32);
    this.output = at.output(dnnl_f32);
    this.forward =
        session.describe(
            window,
            out ->
                dnnl_convolution_forward_primitive_desc_create(
                    out,
                    session.engine,
                    dnnl_forward_training,
                    dnnl_convolution_direct,
                    at.input(session.operandType),
                    at.anyKernel(session.operandType),
                    null,
                    output,
                    at.strides,
                    at.gaps,
                    at.before,
                    at.after,
                    session.attributes));
    Faults.avoidForward(window, forward);
  }

  @Override
  public Operation forward() {
    return new Staging(
        session,
        forward,
        new Tensor(DNNL_ARG_SRC, input),
        new Tensor(DNNL_ARG_WEIGHTS, at.plainKernel()),
        new Tensor(DNNL_ARG_DST, output));
  }

  @Override
  public Operation toInput() {
    dnnl_primitive_desc desc =
        session.describe(
            window,
            out ->
                dnnl_convolution_backward_data_primitive_desc_create(
                    out,
                    session.engine,
                    dnnl_convolution_direct,
                    input,
                    at.anyKernel(session.operandType),
                    at.output(session.operandType),
                    at.strides,
                    at.gaps,
                    at.before,
                    at.after,
                    forward,
                    session.attributes));
    return new Staging(
        session,
        desc,
        new Tensor(DNNL_ARG_DIFF_DST, output),
        new Tensor(DNNL_ARG_WEIGHTS, at.plainKernel()),
        new Tensor(DNNL_ARG_DIFF_SRC, input));
  }

  @Override
  public Operation toKernel() {
    dnnl_primitive_desc desc =
        session.describe(
            window,
            out ->
                dnnl_convolution_backward_weights_primitive_desc_create(
                    out,
                    session.engine,
                    dnnl_convolution_direct,
                    at.input(session.operandType),
                    at.anyKernel(dnnl_f32),
                    null,
                    at.output(session.operandType),
                    at.strides,
                    at.gaps,
                    at.before,
                    at.after,
                    forward,
                    session.attributes));
    Faults.avoidToKernel(window, desc);
    return new Staging(
        session,
        desc,
        new Tensor(DNNL_ARG_SRC, input),
        new Tensor(DNNL_ARG_DIFF_DST, output),
        new Tensor(DNNL_ARG_DIFF_WEIGHTS, at.plainKernel()));
  }
}
