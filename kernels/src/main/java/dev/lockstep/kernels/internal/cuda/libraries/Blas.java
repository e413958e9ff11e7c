package dev.lockstep.kernels.internal.cuda.libraries;

import static org.bytedeco.cuda.global.cublas.CUBLAS_COMPUTE_32F;
import static org.bytedeco.cuda.global.cublas.CUBLAS_GEMM_DEFAULT;
import static org.bytedeco.cuda.global.cublas.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_N;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_T;
import static org.bytedeco.cuda.global.cublas.CUBLAS_STATUS_SUCCESS;
import static org.bytedeco.cuda.global.cublas.cublasCreate_v2;
import static org.bytedeco.cuda.global.cublas.cublasDestroy_v2;
import static org.bytedeco.cuda.global.cublas.cublasGemmEx;
import static org.bytedeco.cuda.global.cublas.cublasGetStatusName;
import static org.bytedeco.cuda.global.cublas.cublasSetMathMode;
import static org.bytedeco.cuda.global.cublas.cublasSetStream_v2;
import static org.bytedeco.cuda.global.cublas.cublasSetWorkspace_v2;
import static org.bytedeco.cuda.global.cudart.CUDA_R_16BF;
import static org.bytedeco.cuda.global.cudart.CUDA_R_16F;
import static org.bytedeco.cuda.global.cudart.CUDA_R_32F;

import dev.lockstep.kernels.internal.cuda.driver.Address;
import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.driver.Format;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import dev.lockstep.kernels.internal.failure.DeviceException;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.javacpp.FloatPointer;

/** Matrix products, summed in float32 and never rounded to TF32. */
public final class Blas {
  /** A dense row-major matrix, which enters a product as it is or transposed. */
  public record Matrix(long address, Format format, boolean transposed) {}

  /** What NVIDIA advises for Hopper and later; a product's bits can depend on it. */
  private static final long WORKSPACE = 32 << 20;

  private static final long SMALL_WORKSPACE = 4 << 20;
  private static final int HOPPER = 90;

  private final cublasContext handle = new cublasContext();
  private final FloatPointer one = new FloatPointer(1).put(1);
  private final FloatPointer zero = new FloatPointer(1).put(0);

  public Blas(Context context, Queue queue, int capability) {
    long bytes = capability >= HOPPER ? WORKSPACE : SMALL_WORKSPACE;
    Address workspace = new Address(context.allocate(bytes, "cuBLAS"));
    check(cublasCreate_v2(handle), "start");
    context.resources().add(() -> cublasDestroy_v2(handle));
    check(cublasSetStream_v2(handle, queue.stream()), "take a stream");
    // After the stream, which resets it.
    check(cublasSetWorkspace_v2(handle, workspace, bytes), "take a workspace");
    check(
        cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "be told to sum in float32");
  }

  /** {@code c[m, n] = a[m, k] × b[k, n]}. cuBLAS is column-major, so it is given b before a. */
  public void multiply(int m, int n, int k, Matrix a, Matrix b, Matrix c) {
    check(
        cublasGemmEx(
            handle,
            b.transposed() ? CUBLAS_OP_T : CUBLAS_OP_N,
            a.transposed() ? CUBLAS_OP_T : CUBLAS_OP_N,
            n,
            m,
            k,
            one,
            new Address(b.address()),
            type(b),
            b.transposed() ? k : n,
            new Address(a.address()),
            type(a),
            a.transposed() ? m : k,
            zero,
            new Address(c.address()),
            type(c),
            n,
            CUBLAS_COMPUTE_32F,
            CUBLAS_GEMM_DEFAULT),
        "multiply [" + m + ", " + k + "] by [" + k + ", " + n + "]");
  }

  private static int type(Matrix matrix) {
    return switch (matrix.format()) {
      case FLOAT32 -> CUDA_R_32F;
      case FLOAT16 -> CUDA_R_16F;
      case BFLOAT16 -> CUDA_R_16BF;
    };
  }

  private static void check(int status, String action) {
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw new DeviceException(
          "cuBLAS cannot " + action + " (" + cublasGetStatusName(status).getString() + ")");
    }
  }
}
