package dev.lockstep.kernels.internal.dnnl;

import static org.bytedeco.dnnl.global.dnnl.*;

import dev.lockstep.kernels.Window;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/** Pools of channels-last tensors. A maximum's winners take at most four bytes for each output. */
public final class Pools {
  private final Session session;
  private final Window window;
  private final Geometry at;

  public Pools(Session session, Window window, long examples) {
    this.session = session;
    this.window = window;
    this.at = new Geometry(session, window, examples);
  }

  /** Runs as {@code (input, output)}. */
  public Operation max() {
    dnnl_primitive_desc desc = forward(dnnl_pooling_max, dnnl_forward_inference);
    return new Primitive(session, desc, DNNL_ARG_SRC, DNNL_ARG_DST);
  }

  /** Runs as {@code (input, output, winners)}. */
  public Operation maxWithWinners() {
    dnnl_primitive_desc desc = forward(dnnl_pooling_max, dnnl_forward_training);
    return new Primitive(session, desc, DNNL_ARG_SRC, DNNL_ARG_DST, DNNL_ARG_WORKSPACE);
  }

  /** Runs as {@code (outputGradient, winners, inputGradient)}. */
  public Operation maxToInput() {
    dnnl_primitive_desc desc = backward(dnnl_pooling_max);
    return new Primitive(session, desc, DNNL_ARG_DIFF_DST, DNNL_ARG_WORKSPACE, DNNL_ARG_DIFF_SRC);
  }

  /** Runs as {@code (input, output)}. */
  public Operation average() {
    dnnl_primitive_desc desc = forward(dnnl_pooling_avg_exclude_padding, dnnl_forward_inference);
    return new Primitive(session, desc, DNNL_ARG_SRC, DNNL_ARG_DST);
  }

  /** Runs as {@code (outputGradient, inputGradient)}. */
  public Operation averageToInput() {
    dnnl_primitive_desc desc = backward(dnnl_pooling_avg_exclude_padding);
    return new Primitive(session, desc, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_SRC);
  }

  private dnnl_primitive_desc forward(int algorithm, int purpose) {
    return session.describe(
        window,
        out ->
            dnnl_pooling_forward_primitive_desc_create(
                out,
                session.engine,
                purpose,
                algorithm,
                at.input(),
                at.output(),
                at.strides,
                at.kernel,
                at.gaps,
                at.before,
                at.after,
                session.attributes));
  }

  private dnnl_primitive_desc backward(int algorithm) {
    dnnl_primitive_desc hint = forward(algorithm, dnnl_forward_training);
    return session.describe(
        window,
        out ->
            dnnl_pooling_backward_primitive_desc_create(
                out,
                session.engine,
                algorithm,
                at.input(),
                at.output(),
                at.strides,
                at.kernel,
                at.gaps,
                at.before,
                at.after,
                hint,
                session.attributes));
  }
}
