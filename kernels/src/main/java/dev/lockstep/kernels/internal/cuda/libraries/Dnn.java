package dev.lockstep.kernels.internal.cuda.libraries;

import static org.bytedeco.cuda.global.cudnn.CUDNN_STATUS_SUCCESS;
import static org.bytedeco.cuda.global.cudnn.cudnnCreate;
import static org.bytedeco.cuda.global.cudnn.cudnnDestroy;
import static org.bytedeco.cuda.global.cudnn.cudnnGetErrorString;
import static org.bytedeco.cuda.global.cudnn.cudnnSetStream;

import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import dev.lockstep.kernels.internal.failure.DeviceException;
import java.util.HashSet;
import java.util.Set;
import org.bytedeco.cuda.cudnn.cudnnContext;
import org.bytedeco.javacpp.FloatPointer;

/** A cuDNN handle. */
public final class Dnn {
  final cudnnContext handle = new cudnnContext();
  final FloatPointer one = new FloatPointer(1).put(1);
  final FloatPointer zero = new FloatPointer(1).put(0);

  /** What cuDNN has offered, and then would not run. */
  final Set<Convolution.Choice> refused = new HashSet<>();

  public Dnn(Context context, Queue queue) {
    check(cudnnCreate(handle), "start");
    context.resources().add(() -> cudnnDestroy(handle));
    check(cudnnSetStream(handle, queue.stream()), "take a stream");
  }

  static void check(int status, String action) {
    if (status != CUDNN_STATUS_SUCCESS) {
      throw new DeviceException(
          "cuDNN cannot " + action + " (" + cudnnGetErrorString(status).getString() + ")");
    }
  }
}
