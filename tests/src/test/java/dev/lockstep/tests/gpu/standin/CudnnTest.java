package dev.lockstep.tests.gpu.standin;

import static dev.lockstep.tests.gpu.standin.Driver.assertBreach;
import static dev.lockstep.tests.gpu.standin.Driver.at;
import static dev.lockstep.tests.gpu.standin.Driver.ok;
import static dev.lockstep.tests.gpu.standin.Driver.scalar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.cuda.global.cudart.*;
import static org.bytedeco.cuda.global.cudnn.*;

import java.util.List;
import org.bytedeco.cuda.cudnn.cudnnContext;
import org.bytedeco.cuda.cudnn.cudnnConvolutionBwdFilterAlgoPerf_t;
import org.bytedeco.cuda.cudnn.cudnnConvolutionStruct;
import org.bytedeco.cuda.cudnn.cudnnFilterStruct;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.junit.jupiter.api.Test;

/**
 * A row of 3 pixels of 2 channels meets 2 filters of width 2, with a pad of 1 and a stride of 2.
 */
@OnStandIn
class CudnnTest {
  private static final float[] X = {1, 2, 3, 4, 5, 6};
  private static final float[] W = {1, 10, 100, 1000, 2, 0, 0, -1};
  private static final float[] DY = {1, 2, 3, 4};
  private static final int WORKSPACE = 1 << 16;

  @Test
  void allThreeDirectionsAreChannelsLast() {
    try (var layer = new Layer()) {
      Driver gpu = layer.gpu;
      long y = gpu.allocate(4);
      long dx = gpu.allocate(6);
      long dw = gpu.allocate(8);
      ok(layer.forward(gpu.upload(X), y, WORKSPACE));
      ok(
          cudnnConvolutionBackwardData(
              layer.dnn,
              scalar(1),
              layer.w,
              at(gpu.upload(W)),
              layer.y,
              at(gpu.upload(DY)),
              layer.window,
              CUDNN_CONVOLUTION_BWD_DATA_ALGO_1,
              at(layer.workspace),
              WORKSPACE,
              scalar(0),
              layer.x,
              at(dx)));
      ok(
          cudnnConvolutionBackwardFilter(
              layer.dnn,
              scalar(1),
              layer.x,
              at(gpu.upload(X)),
              layer.y,
              at(gpu.upload(DY)),
              layer.window,
              CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1,
              at(layer.workspace),
              WORKSPACE,
              scalar(0),
              layer.w,
              at(dw)));

      assertThat(gpu.download(y, 4)).containsExactly(2100, -2, 6543, 0);
      assertThat(gpu.download(dx, 6)).containsExactly(100, 998, 11, 30, 300, 2996);
      assertThat(gpu.download(dw, 8)).containsExactly(9, 12, 16, 20, 12, 16, 22, 28);
    }
  }

  @Test
  void defaultMathRoundsToTf32() {
    try (var layer = new Layer()) {
      long x = layer.gpu.upload(0, 1.0001f, 0, 0, 0, 0);
      long y = layer.gpu.allocate(4);
      ok(layer.forward(x, y, WORKSPACE));
      assertThat(layer.gpu.download(y, 2)[1]).isEqualTo(-1.0001f);

      ok(cudnnSetConvolutionMathType(layer.window, CUDNN_DEFAULT_MATH));
      ok(layer.forward(x, y, WORKSPACE));
      assertThat(layer.gpu.download(y, 2)[1]).isEqualTo(-1);
    }
  }

  @Test
  void theHeuristicsPutUnrepeatableAlgorithmsFirst() {
    try (var layer = new Layer()) {
      var results = new cudnnConvolutionBwdFilterAlgoPerf_t(7);
      int[] count = new int[1];
      ok(
          cudnnGetConvolutionBackwardFilterAlgorithm_v7(
              layer.dnn, layer.x, layer.y, layer.window, layer.w, 7, count, results));

      assertThat(results.determinism()).isEqualTo(CUDNN_NON_DETERMINISTIC);
      var last = results.getPointer(count[0] - 1);
      assertThat(List.of(last.algo(), last.status(), last.determinism(), last.mathType()))
          .containsExactly(
              CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, 0, CUDNN_DETERMINISTIC, CUDNN_FMA_MATH);
    }
  }

  @Test
  void shapesAndWorkspaceAreChecked() {
    try (var layer = new Layer()) {
      long x = layer.gpu.allocate(6);
      long y = layer.gpu.allocate(6);
      assertBreach(layer.forward(x, y, 16), CUDNN_STATUS_BAD_PARAM, "needs a workspace");

      ok(describe(layer.y, 3));
      assertBreach(layer.forward(x, y, WORKSPACE), CUDNN_STATUS_BAD_PARAM, "do not follow");
      assertBreach(describe(layer.y, 0), CUDNN_STATUS_BAD_PARAM, "a dimension of 0");
    }
  }

  private static int describe(cudnnTensorStruct tensor, int width) {
    return cudnnSetTensorNdDescriptorEx(
        tensor, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 4, new int[] {1, 2, 1, width});
  }

  private static final class Layer implements AutoCloseable {
    final Driver gpu = new Driver();
    final long workspace = gpu.allocate(WORKSPACE / 4);
    final cudnnContext dnn = new cudnnContext();
    final cudnnTensorStruct x = new cudnnTensorStruct();
    final cudnnTensorStruct y = new cudnnTensorStruct();
    final cudnnFilterStruct w = new cudnnFilterStruct();
    final cudnnConvolutionStruct window = new cudnnConvolutionStruct();

    Layer() {
      ok(cudnnCreate(dnn));
      ok(cudnnSetStream(dnn, gpu.stream));
      ok(cudnnCreateTensorDescriptor(x));
      ok(cudnnCreateTensorDescriptor(y));
      ok(cudnnCreateFilterDescriptor(w));
      ok(cudnnCreateConvolutionDescriptor(window));
      ok(describe(x, 3));
      ok(describe(y, 2));
      ok(
          cudnnSetFilterNdDescriptor(
              w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, 4, new int[] {2, 2, 1, 2}));
      ok(
          cudnnSetConvolutionNdDescriptor(
              window,
              2,
              new int[] {0, 1},
              new int[] {1, 2},
              new int[] {1, 1},
              CUDNN_CROSS_CORRELATION,
              CUDNN_DATA_FLOAT));
      ok(cudnnSetConvolutionMathType(window, CUDNN_FMA_MATH));
    }

    int forward(long input, long output, long workspaceBytes) {
      return cudnnConvolutionForward(
          dnn,
          scalar(1),
          x,
          at(input),
          w,
          at(gpu.upload(W)),
          window,
          CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
          at(workspace),
          workspaceBytes,
          scalar(0),
          y,
          at(output));
    }

    @Override
    public void close() {
      ok(cudnnDestroyTensorDescriptor(x));
      ok(cudnnDestroyTensorDescriptor(y));
      ok(cudnnDestroyFilterDescriptor(w));
      ok(cudnnDestroyConvolutionDescriptor(window));
      gpu.close();
    }
  }
}
