package dev.lockstep.tests.gpu.check;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.util.List;
import java.util.stream.IntStream;

/** The machine's GPUs, as the driver itself names them. */
final class Gpus {
  private final NativeLibrary driver = NativeLibrary.getInstance("libcuda.so.1");
  private final int count;

  Gpus() {
    int[] found = new int[1];
    call("cuInit", 0);
    call("cuDeviceGetCount", (Object) found);
    count = found[0];
  }

  int count() {
    return count;
  }

  List<String> names() {
    return IntStream.range(0, count).mapToObj(this::name).toList();
  }

  boolean areEmulated() {
    return name(0).contains("emulated");
  }

  /** Of the first GPU, times ten. */
  int capability() {
    int[] major = new int[1];
    int[] minor = new int[1];
    call("cuDeviceGetAttribute", major, 75, 0);
    call("cuDeviceGetAttribute", minor, 76, 0);
    return 10 * major[0] + minor[0];
  }

  /** Saves each trainer the second or so that a new context and its libraries take to start. */
  void keepContexts(int devices) {
    for (int device = 0; device < devices; device++) {
      call("cuDevicePrimaryCtxRetain", new long[1], device);
    }
  }

  private String name(int device) {
    byte[] name = new byte[256];
    call("cuDeviceGetName", name, name.length, device);
    return Native.toString(name);
  }

  private void call(String function, Object... arguments) {
    int status = driver.getFunction(function).invokeInt(arguments);
    if (status != 0) {
      throw new IllegalStateException(function + " failed with CUDA error " + status);
    }
  }
}
