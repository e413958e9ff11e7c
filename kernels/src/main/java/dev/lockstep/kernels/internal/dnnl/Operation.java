package dev.lockstep.kernels.internal.dnnl;

/** Work on up to three tensors of fixed shapes, given by their addresses. */
public interface Operation {
  /** Runs on the calling thread. An operation on two tensors ignores the third. */
  void run(long first, long second, long third);
}
