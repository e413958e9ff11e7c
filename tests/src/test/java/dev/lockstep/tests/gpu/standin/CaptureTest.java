package dev.lockstep.tests.gpu.standin;

import static dev.lockstep.tests.gpu.standin.Driver.assertBreach;
import static dev.lockstep.tests.gpu.standin.Driver.ok;
import static dev.lockstep.tests.gpu.standin.Driver.scalar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.cuda.global.cudart.*;

import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnStandIn
class CaptureTest {
  @Test
  void aGraphRunsAtEachLaunchAndReadsPinnedMemoryThen() {
    try (var gpu = new Driver()) {
      long buffer = gpu.upload(0);
      FloatPointer slot = gpu.pinned(1);
      var graph = gpu.capture(stream -> ok(cuMemcpyHtoDAsync(buffer, slot, 4, stream)));
      assertThat(gpu.download(buffer, 1)).containsExactly(0);

      ok(cuGraphLaunch(graph, gpu.stream));
      slot.put(2);
      assertThat(gpu.download(buffer, 1)).containsExactly(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"allocate", "free", "wait", "query", "wait for all", "copy", "default"})
  void aForbiddenCallVoidsTheCapture(String call) {
    try (var gpu = new Driver()) {
      long buffer = gpu.allocate(1);
      var earlier = gpu.record(gpu.stream);
      gpu.beginCapture();
      int status =
          switch (call) {
            case "allocate" -> cuMemAlloc(new long[1], 4);
            case "free" -> cuMemFree(buffer);
            case "wait" -> gpu.synchronize();
            case "query" -> cuEventQuery(earlier);
            case "wait for all" -> cuCtxSynchronize();
            case "copy" -> cuMemcpyHtoDAsync(buffer, scalar(1), 4, gpu.stream);
            default -> cuMemsetD32Async(buffer, 0, 1, null);
          };

      assertBreach(status, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "forbidden during");
      assertThat(cuStreamEndCapture(gpu.stream, new CUgraph_st()))
          .isEqualTo(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    }
  }

  @Test
  void aSideStreamForksAndRejoins() {
    try (var gpu = new Driver()) {
      long buffer = gpu.upload(0);
      CUstream_st side = gpu.newStream();
      var graph =
          gpu.capture(
              stream -> {
                ok(cuStreamWaitEvent(side, gpu.record(stream), 0));
                gpu.fill(buffer, 4, 1, side);
                ok(cuStreamWaitEvent(stream, gpu.record(side), 0));
              });
      ok(cuGraphLaunch(graph, gpu.stream));

      assertThat(gpu.download(buffer, 1)).containsExactly(4);
    }
  }

  @Test
  void aSideStreamMustRejoin() {
    try (var gpu = new Driver()) {
      long buffer = gpu.allocate(1);
      CUstream_st side = gpu.newStream();
      gpu.beginCapture();
      ok(cuStreamWaitEvent(side, gpu.record(gpu.stream), 0));
      gpu.fill(buffer, 4, 1, side);

      assertBreach(
          cuStreamEndCapture(gpu.stream, new CUgraph_st()),
          CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
          "has not rejoined");
    }
  }

  @Test
  void eventsDoNotCrossTheEdgeOfACapture() {
    try (var gpu = new Driver()) {
      var outside = gpu.record(gpu.newStream());
      gpu.beginCapture();
      var inside = gpu.record(gpu.stream);
      assertBreach(
          cuStreamWaitEvent(gpu.stream, outside, 0),
          CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
          "forbidden during");
      cuStreamEndCapture(gpu.stream, new CUgraph_st());

      assertBreach(
          cuStreamWaitEvent(gpu.stream, inside, 0), CUDA_ERROR_INVALID_VALUE, "orders nothing");
    }
  }
}
