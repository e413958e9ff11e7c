package dev.lockstep.tests.gpu.standin;

import static dev.lockstep.tests.gpu.standin.Driver.assertBreach;
import static dev.lockstep.tests.gpu.standin.Driver.at;
import static dev.lockstep.tests.gpu.standin.Driver.ok;
import static dev.lockstep.tests.gpu.standin.Driver.scalar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.cuda.global.cudart.*;

import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Outcome;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;

@OnStandIn
class MemoryAndStreamsTest {
  @Test
  void freshMemoryIsNan() {
    try (var gpu = new Driver()) {
      assertThat(Arrays.toString(gpu.download(gpu.allocate(2), 2))).isEqualTo("[NaN, NaN]");
    }
  }

  @Test
  void workWaitsUntilTheHostDoes() {
    try (var gpu = new Driver()) {
      FloatPointer host = gpu.pinned(0);
      ok(cuMemcpyDtoHAsync(host, gpu.upload(7), 4, gpu.stream));
      var done = gpu.record(gpu.stream);

      assertThat(cuEventQuery(done)).isEqualTo(CUDA_ERROR_NOT_READY);
      assertThat(host.get()).isZero();
      ok(cuEventQuery(done));
      assertThat(host.get()).isEqualTo(7);
    }
  }

  @Test
  void anEventOrdersTwoStreams() {
    try (var gpu = new Driver()) {
      CUstream_st producer = gpu.newStream();
      long buffer = gpu.allocate(1);
      gpu.fill(buffer, 3, 1, producer);
      ok(cuStreamWaitEvent(gpu.stream, gpu.record(producer), 0));

      assertThat(gpu.download(buffer, 1)).containsExactly(3);
    }
  }

  @Test
  void aConsumerThatDoesNotWaitRunsFirstAndIsReported() {
    try (var gpu = new Driver()) {
      long buffer = gpu.allocate(1);
      FloatPointer host = gpu.pinned(0);
      gpu.fill(buffer, 3, 1, gpu.newStream());
      ok(cuMemcpyDtoHAsync(host, buffer, 4, gpu.stream));
      ok(gpu.synchronize());

      assertThat(host.get()).isNaN();
      assertBreach(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED, "a memset: race: it writes");
    }
  }

  @Test
  void aRaceIsReportedEvenWhenItsOrderWasLucky() {
    try (var gpu = new Driver()) {
      long buffer = gpu.upload(1);
      ok(cuMemcpyDtoHAsync(gpu.pinned(0), buffer, 4, gpu.stream));
      CUstream_st careless = gpu.newStream();
      gpu.fill(buffer, 2, 1, careless);
      ok(gpu.synchronize());

      assertBreach(cuStreamSynchronize(careless), CUDA_ERROR_LAUNCH_FAILED, "race");
    }
  }

  @Test
  void aWaitOnTheHostOrdersTwoStreams() {
    try (var gpu = new Driver()) {
      long buffer = gpu.upload(1);
      ok(gpu.synchronize());
      CUstream_st other = gpu.newStream();
      gpu.fill(buffer, 2, 1, other);
      ok(cuStreamSynchronize(other));

      assertThat(gpu.download(buffer, 1)).containsExactly(2);
    }
  }

  @Test
  void aSynchronousUploadRacesWithANonBlockingStream() {
    try (var gpu = new Driver()) {
      long buffer = gpu.allocate(1);
      ok(cuMemcpyHtoD(buffer, scalar(1), 4));
      gpu.fill(buffer, 2, 1, gpu.stream);

      assertBreach(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED, "race");
    }
  }

  @Test
  void pinnedMemoryMustNotChangeUnderAnUpload() {
    try (var gpu = new Driver()) {
      FloatPointer slot = gpu.pinned(1);
      ok(cuMemcpyHtoDAsync(gpu.allocate(1), slot, 4, gpu.stream));
      slot.put(2);

      assertBreach(gpu.synchronize(), CUDA_ERROR_LAUNCH_FAILED, "changed pinned memory");
    }
  }

  @Test
  void copiesStayInsideALiveAllocation() {
    try (var gpu = new Driver()) {
      long buffer = gpu.allocate(4);
      assertBreach(
          cuMemsetD8Async(buffer + 8, (byte) 0, 9, gpu.stream),
          CUDA_ERROR_INVALID_VALUE,
          "9 bytes at byte 8 of an allocation of 16");
      ok(cuMemFree(buffer));
      assertBreach(
          cuMemsetD32Async(buffer, 0, 1, gpu.stream), CUDA_ERROR_INVALID_VALUE, "in no allocation");
    }
  }

  @Test
  void streamsAndMemoryBelongToTheirContext() {
    StandIn.configure("devices=2");
    try (var first = new Driver(0)) {
      long onFirst = first.allocate(1);
      try (var second = new Driver(1)) {
        assertBreach(
            cuMemsetD32Async(second.allocate(1), 0, 1, first.stream),
            CUDA_ERROR_INVALID_CONTEXT,
            "the stream is of device 0, but device 1 is current");
        assertBreach(
            cuMemsetD32Async(onFirst, 0, 1, second.stream),
            CUDA_ERROR_INVALID_VALUE,
            "memory of device 0");
      }
    }
  }

  @Test
  void aNewThreadHasNoContext() {
    try (var gpu = new Driver()) {
      int status =
          CompletableFuture.supplyAsync(gpu::synchronize, r -> new Thread(r).start()).join();
      assertBreach(status, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    }
  }

  @Test
  void aFullDeviceIsNoBreach() {
    StandIn.configure("memory=1000");
    try (var gpu = new Driver()) {
      gpu.allocate(200);
      assertThat(cuMemAlloc(new long[1], 201)).isEqualTo(CUDA_ERROR_OUT_OF_MEMORY);
    }
  }

  @Test
  void aCallFailsWhenItsTurnComes() {
    StandIn.configure("fault=fail:cuStreamSynchronize faultAfter=1");
    try (var gpu = new Driver()) {
      ok(gpu.synchronize());
      assertThat(gpu.synchronize()).isEqualTo(CUDA_ERROR_UNKNOWN);
    }
  }

  @Test
  void whatIsNotReleasedIsALeak() {
    new Driver().allocate(1);
    assertThat(StandIn.takeLeaks()).containsExactly("context", "stream", "device memory");
  }

  @Test
  void theHostCannotReadDeviceMemory() {
    Outcome outcome =
        Jdk.current()
            .java(
                "-XX:+SuppressFatalErrorMessage",
                "-XX:-CreateCoredumpOnCrash",
                "-cp",
                System.getProperty("java.class.path"),
                MemoryAndStreamsTest.class.getName())
            .run();

    assertThat(outcome.out()).isEqualTo("downloaded 5.0\n");
    assertThat(outcome.exitCode()).isNotZero();
  }

  public static void main(String[] args) {
    try (var gpu = new Driver()) {
      long buffer = gpu.upload(5);
      System.out.println("downloaded " + gpu.download(buffer, 1)[0]);
      System.out.println("read " + new FloatPointer(at(buffer)).get());
    }
  }
}
