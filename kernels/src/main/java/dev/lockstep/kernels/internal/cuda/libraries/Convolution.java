package dev.lockstep.kernels.internal.cuda.libraries;

import static org.bytedeco.cuda.global.cudnn.CUDNN_DETERMINISTIC;
import static org.bytedeco.cuda.global.cudnn.CUDNN_FMA_MATH;
import static org.bytedeco.cuda.global.cudnn.CUDNN_STATUS_SUCCESS;
import static org.bytedeco.cuda.global.cudnn.CUDNN_TENSOR_OP_MATH;
import static org.bytedeco.cuda.global.cudnn.cudnnConvolutionBackwardData;
import static org.bytedeco.cuda.global.cudnn.cudnnConvolutionBackwardFilter;
import static org.bytedeco.cuda.global.cudnn.cudnnConvolutionForward;
import static org.bytedeco.cuda.global.cudnn.cudnnSetConvolutionMathType;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.cuda.driver.Address;
import dev.lockstep.kernels.internal.cuda.driver.Format;
import dev.lockstep.kernels.internal.cuda.driver.Resources;
import java.util.Optional;

/** One direction of a convolution, with an algorithm whose bits repeat. */
@SuppressWarnings("deprecation") // cuDNN 9 keeps these calls beside its far larger graph API.
public final class Convolution {
  /**
   * A convolution over two or three axes, each padded alike on both sides.
   *
   * @param channelsLast or else first; a kernel starts with its filters either way
   */
  public record Problem(
      Direction direction, Window window, int examples, Format format, boolean channelsLast) {}

  private final Dnn dnn;
  private final Problem problem;
  private final Descriptors of;
  private final int algorithm;
  private final long workspace;

  private Convolution(Dnn dnn, Problem problem, Descriptors of, int algorithm, long workspace) {
    this.dnn = dnn;
    this.problem = problem;
    this.of = of;
    this.algorithm = algorithm;
    this.workspace = workspace;
  }

  /** The first repeatable algorithm that needs at most {@code limit} bytes, if there is one. */
  public static Optional<Convolution> plan(Dnn dnn, Problem problem, long limit, Resources owner) {
    Descriptors of = new Descriptors(problem, owner);
    Algorithms algorithms = new Algorithms(dnn, problem.direction(), of);
    // Anything but FMA would let cuDNN round float32 to TF32.
    boolean exact = problem.format() == Format.FLOAT32;
    setMath(of, exact ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH);
    for (Algorithms.Offer offer : algorithms.offers()) {
      if (offer.status() == CUDNN_STATUS_SUCCESS && offer.determinism() == CUDNN_DETERMINISTIC) {
        setMath(of, exact ? CUDNN_FMA_MATH : offer.math());
        Optional<Long> bytes = algorithms.workspace(offer.algorithm());
        if (bytes.isPresent() && bytes.get() <= limit) {
          return Optional.of(new Convolution(dnn, problem, of, offer.algorithm(), bytes.get()));
        }
      }
    }
    return Optional.empty();
  }

  private static void setMath(Descriptors of, int math) {
    Dnn.check(cudnnSetConvolutionMathType(of.window, math), "choose its arithmetic");
  }

  public Problem problem() {
    return problem;
  }

  /** In bytes. */
  public long workspace() {
    return workspace;
  }

  /** Takes the address of each tensor, or of its gradient, and writes the direction's own. */
  public void run(long input, long kernel, long output, long scratch) {
    Address x = new Address(input);
    Address w = new Address(kernel);
    Address y = new Address(output);
    Address spare = new Address(scratch);
    int status =
        switch (problem.direction()) {
          case FORWARD -> forward(x, w, y, spare);
          case TO_INPUT -> toInput(x, w, y, spare);
          case TO_KERNEL -> toKernel(x, w, y, spare);
        };
    Dnn.check(status, "compute " + problem);
  }

  private int forward(Address x, Address w, Address y, Address spare) {
    return cudnnConvolutionForward(
        dnn.handle,
        dnn.one,
        of.input,
        x,
        of.kernel,
        w,
        of.window,
        algorithm,
        spare,
        workspace,
        dnn.zero,
        of.output,
        y);
  }

  private int toInput(Address x, Address w, Address y, Address spare) {
    return cudnnConvolutionBackwardData(
        dnn.handle,
        dnn.one,
        of.kernel,
        w,
        of.output,
        y,
        of.window,
        algorithm,
        spare,
        workspace,
        dnn.zero,
        of.input,
        x);
  }

  private int toKernel(Address x, Address w, Address y, Address spare) {
    return cudnnConvolutionBackwardFilter(
        dnn.handle,
        dnn.one,
        of.input,
        x,
        of.output,
        y,
        of.window,
        algorithm,
        spare,
        workspace,
        dnn.zero,
        of.kernel,
        w);
  }
}
