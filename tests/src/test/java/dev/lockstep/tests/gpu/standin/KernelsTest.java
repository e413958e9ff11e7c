package dev.lockstep.tests.gpu.standin;

import static dev.lockstep.tests.gpu.standin.Driver.assertBreach;
import static dev.lockstep.tests.gpu.standin.Driver.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.bytedeco.cuda.global.cudart.*;

import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.javacpp.BytePointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@OnStandIn
class KernelsTest {
  private static final String SOURCE =
      """
      template <bool Barrier> __device__ void sum(float* sums) {
        __shared__ float partial[32];
        float x = blockIdx.x * blockDim.x + threadIdx.x;
        for (int step = 16; step > 0; step /= 2) x += __shfl_down_sync(~0u, x, step);
        if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = x;
        if (Barrier) __syncthreads();
        if (threadIdx.x == 0) sums[blockIdx.x] = partial[0] + partial[1] + partial[2];
      }
      extern "C" {
      __global__ void __launch_bounds__(96) withBarrier(float* sums) { sum<true>(sums); }
      __global__ void withoutBarrier(float* sums) { sum<false>(sums); }

      __global__ void shuffles(float* out) {
        float lane = threadIdx.x;
        float4 got = {__shfl_sync(~0u, lane, 3, 8), __shfl_up_sync(~0u, lane, 2),
                      __shfl_xor_sync(~0u, lane, 5), (float)__ballot_sync(~0u, lane < 3)};
        ((float4*)out)[threadIdx.x] = got;
      }
      __global__ void halves(float* x) {
        unsigned short half, bfloat;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x[threadIdx.x]));
        asm volatile("cvt.rn.bf16.f32 %0, %1;" : "=h"(bfloat) : "f"(x[threadIdx.x]));
        asm("{ cvt.f32.f16 %0, %1; }" : "=f"(x[threadIdx.x]) : "h"(half));
        x[threadIdx.x + 2] = __uint_as_float(bfloat << 16);
      }

      __global__ void pastTheEnd(float* x) { x[threadIdx.x + 1] = 0; }
      __global__ void beforeTheStart(float* x) { x[0] = x[(long long)threadIdx.x - 1]; }
      __global__ void misaligned(float* x) { x[0] = ((float4*)(x + 2))->x; }
      __global__ void pastShared(float* x) {
        __shared__ float tile[63];
        x[threadIdx.x] = tile[threadIdx.x];
      }
      __global__ void splitBarrier(float* x) {
        if (threadIdx.x < 32) __syncthreads();
        else __syncthreads();
      }
      __global__ void splitShuffle(float* x) {
        if (threadIdx.x < 16) x[0] = __shfl_xor_sync(~0u, 1.f, 1);
        __syncthreads();
      }
      }
      """;

  @Test
  void aBlockReducesThroughShufflesAndSharedMemory() {
    try (var gpu = new Driver()) {
      long sums = gpu.allocate(2);
      ok(gpu.launch(gpu.function(SOURCE, "withBarrier"), 2, 96, sums));

      assertThat(gpu.download(sums, 2)).containsExactly(4560, 4560 + 96 * 96);
    }
  }

  @Test
  void aMissingBarrierReadsPoison() {
    try (var gpu = new Driver()) {
      long sums = gpu.allocate(2);
      ok(gpu.launch(gpu.function(SOURCE, "withoutBarrier"), 2, 96, sums));

      float[] result = gpu.download(sums, 2);
      assertThat(result[0] + result[1]).isNaN();
    }
  }

  @Test
  void shufflesPickTheirLanes() {
    try (var gpu = new Driver()) {
      long out = gpu.allocate(128);
      ok(gpu.launch(gpu.function(SOURCE, "shuffles"), 1, 32, out));

      assertThat(gpu.download(out + 16, 4)).as("lane 1").containsExactly(3, 1, 4, 7);
      assertThat(gpu.download(out + 320, 4)).as("lane 20").containsExactly(19, 18, 17, 7);
    }
  }

  @Test
  void inlinePtxRoundsToNearestEven() {
    try (var gpu = new Driver()) {
      long x = gpu.upload(2051, 65520, 0, 0);
      ok(gpu.launch(gpu.function(SOURCE, "halves"), 1, 2, x));

      assertThat(gpu.download(x, 4)).containsExactly(2052, Float.POSITIVE_INFINITY, 2048, 65536);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pastTheEnd,     700, out of bounds",
    "beforeTheStart, 700, out of bounds",
    "pastShared,     700, an index into a shared or local array at test.cu",
    "misaligned,     716, misaligned access at test.cu",
    "splitBarrier,   719, different barriers",
    "splitShuffle,   719, lanes that never come"
  })
  void aFaultyKernelEndsItsContext(String kernel, int status, String words) {
    try (var gpu = new Driver()) {
      ok(gpu.launch(gpu.function(SOURCE, kernel), 1, 64, gpu.allocate(64)));

      assertBreach(gpu.synchronize(), status, words);
      assertThat(cuMemAlloc(new long[1], 4)).isEqualTo(status);
    }
  }

  @Test
  void aLaunchNeedsAGridAndKeepsToItsBounds() {
    try (var gpu = new Driver()) {
      CUfunc_st kernel = gpu.function(SOURCE, "withBarrier");
      assertBreach(gpu.launch(kernel, 0, 96, 0), CUDA_ERROR_INVALID_VALUE, "a grid of 0");
      assertBreach(gpu.launch(kernel, 1, 128, 0), CUDA_ERROR_INVALID_VALUE, "blocks of 128");
    }
  }

  @Test
  void aCubinIsForOneArchitecture() {
    StandIn.configure("capability=90");
    try (var gpu = new Driver()) {
      assertThat(cuModuleLoadData(new CUmod_st(), new BytePointer(Driver.compile(SOURCE, "sm_80"))))
          .isEqualTo(CUDA_ERROR_NO_BINARY_FOR_GPU);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"atomicAdd(x, 1.f)", "*x = INFINITY", "*x = uint32_t(1)"})
  void floatAtomicsAndHeadersDoNotCompile(String statement) {
    String source = "extern \"C\" __global__ void f(float* x) { " + statement + "; }";
    assertThatThrownBy(() -> Driver.compile(source, "sm_80")).hasMessageContaining("test.cu:1");
  }
}
