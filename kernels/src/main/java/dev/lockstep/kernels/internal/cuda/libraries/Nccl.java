package dev.lockstep.kernels.internal.cuda.libraries;

import static org.bytedeco.cuda.global.nccl.ncclAllReduce;
import static org.bytedeco.cuda.global.nccl.ncclCommAbort;
import static org.bytedeco.cuda.global.nccl.ncclCommDestroy;
import static org.bytedeco.cuda.global.nccl.ncclCommGetAsyncError;
import static org.bytedeco.cuda.global.nccl.ncclCommInitRank;
import static org.bytedeco.cuda.global.nccl.ncclFloat32;
import static org.bytedeco.cuda.global.nccl.ncclFloat64;
import static org.bytedeco.cuda.global.nccl.ncclGetErrorString;
import static org.bytedeco.cuda.global.nccl.ncclGetUniqueId;
import static org.bytedeco.cuda.global.nccl.ncclInt64;
import static org.bytedeco.cuda.global.nccl.ncclSuccess;
import static org.bytedeco.cuda.global.nccl.ncclSum;

import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.cuda.driver.Address;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import dev.lockstep.kernels.internal.failure.DeviceException;
import org.bytedeco.cuda.nccl.ncclComm;
import org.bytedeco.cuda.nccl.ncclUniqueId;

/** One rank of a communicator, used by one thread. Its sums are put in line, not waited for. */
public final class Nccl implements Collective {
  private static final int ID_BYTES = 128;

  private final ncclComm communicator = new ncclComm();
  private final Queue queue;
  private final Address buffer = new Address(0);
  private final int[] error = new int[1];

  /** The name of a new communicator, which all its ranks need. It is not text. */
  public static byte[] newId() {
    try (ncclUniqueId id = new ncclUniqueId()) {
      check(ncclGetUniqueId(id), "create a communicator");
      byte[] bytes = new byte[ID_BYTES];
      id.internal().get(bytes, 0, ID_BYTES);
      return bytes;
    }
  }

  /** Joins from a thread whose context is current, and returns when every rank has. */
  public Nccl(byte[] name, int rank, int ranks, Queue queue) {
    this.queue = queue;
    try (ncclUniqueId id = new ncclUniqueId()) {
      id.internal().put(name, 0, ID_BYTES);
      check(ncclCommInitRank(communicator, ranks, id, rank), "connect the GPUs");
    }
  }

  @Override
  public void allReduce(Type type, long address, long count) {
    int element =
        switch (type) {
          case FLOAT -> ncclFloat32;
          case DOUBLE -> ncclFloat64;
          case LONG -> ncclInt64;
        };
    buffer.at(address);
    check(
        ncclAllReduce(buffer, buffer, count, element, ncclSum, communicator, queue.stream()),
        "start an all-reduce");
  }

  /** Throws if a peer has failed, which would leave the queue unfinished for ever. */
  public void checkPeers() {
    check(ncclCommGetAsyncError(communicator, error), "report its state");
    check(error[0], "finish an all-reduce");
  }

  /** Leaves in good order once all sums are complete, and otherwise cancels them. */
  public void leave(boolean complete) {
    int unused = complete ? ncclCommDestroy(communicator) : ncclCommAbort(communicator);
  }

  private static void check(int status, String action) {
    if (status != ncclSuccess) {
      throw new DeviceException(
          "NCCL cannot %s (%s); NCCL_DEBUG=WARN makes it say more"
              .formatted(action, ncclGetErrorString(status).getString()));
    }
  }
}
