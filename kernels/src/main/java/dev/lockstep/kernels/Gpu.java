package dev.lockstep.kernels;

/**
 * A device that runs fused kernels from the CUDA source beside the replica's class, and has no
 * {@link #tile}. It goes through a step once for each row count and replays that, so the kernels
 * read what changes from step to step, such as the learning rate, from its memory.
 */
public interface Gpu extends Device {
  /** Begins the launch of a fused kernel over {@code rows} rows of {@code width} elements. */
  Launch kernel(String name, Launch.Split split, long rows, long width);
}
