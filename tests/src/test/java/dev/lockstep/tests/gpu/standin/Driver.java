package dev.lockstep.tests.gpu.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.cuda.global.cudart.*;
import static org.bytedeco.cuda.global.nvrtc.*;

import java.util.function.Consumer;
import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUevent_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUgraphExec_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.nvrtc._nvrtcProgram;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** One device through the bare bindings, to test the stand-in with nothing of the back end. */
final class Driver implements AutoCloseable {
  final CUctx_st context = new CUctx_st();
  final CUstream_st stream;
  private final int device;

  Driver() {
    this(0);
  }

  Driver(int device) {
    this.device = device;
    ok(cuInit(0));
    ok(cuDevicePrimaryCtxRetain(context, device));
    ok(cuCtxSetCurrent(context));
    stream = newStream();
  }

  static void ok(int status) {
    assertThat(status).as("status").isZero();
  }

  /** Asserts that a call failed, and that the stand-in logged the one reason. */
  static void assertBreach(int status, int expected, String words) {
    assertThat(StandIn.takeBreaches()).singleElement().asString().contains(words);
    assertThat(status).as("status").isEqualTo(expected);
  }

  static Pointer at(long deviceAddress) {
    return new Pointer() {
      {
        address = deviceAddress;
      }
    };
  }

  static FloatPointer scalar(float value) {
    return new FloatPointer(1).put(value);
  }

  CUstream_st newStream() {
    var created = new CUstream_st();
    ok(cuStreamCreate(created, CU_STREAM_NON_BLOCKING));
    return created;
  }

  CUevent_st record(CUstream_st on) {
    var event = new CUevent_st();
    ok(cuEventCreate(event, CU_EVENT_DISABLE_TIMING));
    ok(cuEventRecord(event, on));
    return event;
  }

  long allocate(int floats) {
    long[] address = new long[1];
    ok(cuMemAlloc(address, 4L * floats));
    return address[0];
  }

  FloatPointer pinned(float... values) {
    var memory = new FloatPointer();
    ok(cuMemHostAlloc(memory, 4L * values.length, 0));
    return memory.put(values);
  }

  long upload(float... values) {
    long address = allocate(values.length);
    ok(cuMemcpyHtoDAsync(address, new FloatPointer(values), 4L * values.length, stream));
    return address;
  }

  float[] download(long address, int floats) {
    var host = new FloatPointer(floats);
    ok(cuMemcpyDtoHAsync(host, address, 4L * floats, stream));
    ok(synchronize());
    float[] values = new float[floats];
    host.get(values);
    return values;
  }

  void fill(long address, float value, int floats, CUstream_st on) {
    ok(cuMemsetD32Async(address, Float.floatToIntBits(value), floats, on));
  }

  int synchronize() {
    return cuStreamSynchronize(stream);
  }

  CUgraphExec_st capture(Consumer<CUstream_st> work) {
    beginCapture();
    work.accept(stream);
    var graph = new CUgraph_st();
    ok(cuStreamEndCapture(stream, graph));
    var executable = new CUgraphExec_st();
    ok(cuGraphInstantiate(executable, graph, 0));
    return executable;
  }

  void beginCapture() {
    ok(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  }

  /** The cubin; an error throws with the compiler's log. */
  static byte[] compile(String source, String architecture) {
    var program = new _nvrtcProgram();
    PointerPointer<?> none = null;
    ok(
        nvrtcCreateProgram(
            program, new BytePointer(source), new BytePointer("test.cu"), 0, none, none));
    try {
      var size = new SizeTPointer(1);
      if (nvrtcCompileProgram(program, 1, new PointerPointer<>("-arch=" + architecture)) != 0) {
        ok(nvrtcGetProgramLogSize(program, size));
        byte[] log = new byte[(int) size.get()];
        ok(nvrtcGetProgramLog(program, log));
        throw new IllegalArgumentException(new String(log, UTF_8));
      }
      ok(nvrtcGetCUBINSize(program, size));
      byte[] cubin = new byte[(int) size.get()];
      ok(nvrtcGetCUBIN(program, cubin));
      return cubin;
    } finally {
      ok(nvrtcDestroyProgram(program));
    }
  }

  CUfunc_st function(String source, String name) {
    var module = new CUmod_st();
    ok(cuModuleLoadData(module, new BytePointer(compile(source, "sm_80"))));
    var function = new CUfunc_st();
    ok(cuModuleGetFunction(function, module, name));
    return function;
  }

  /** Each argument is a pointer or a whole number. */
  int launch(CUfunc_st function, int blocks, int threads, long... arguments) {
    try (var values = new LongPointer(arguments);
        var pointers = new PointerPointer<>(arguments.length)) {
      for (int i = 0; i < arguments.length; i++) {
        pointers.put(i, values.getPointer(i));
      }
      return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, pointers, null);
    }
  }

  /** Releasing the context frees all that was made in it. */
  @Override
  public void close() {
    ok(cuDevicePrimaryCtxRelease(device));
  }
}
