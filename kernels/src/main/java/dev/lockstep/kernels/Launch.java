package dev.lockstep.kernels;

/** Takes the arguments of a fused CUDA kernel, in the order of its parameters. */
public interface Launch {
  /** Where a kernel's matrix may be cut into blocks. */
  enum Split {
    /** Only its sums care about rows and columns. */
    ANYWHERE,
    /** It reads values that belong to a row or to a column. */
    ROWS_AND_COLUMNS,
    /** It computes values for whole rows. */
    ROWS
  }

  /** A number that is the same in every step with this many rows. */
  Launch number(float value);

  /** A tensor that is read. */
  Launch read(Buffer source);

  /** A tensor that is read as in {@link Tile#broadcast}. */
  Launch broadcast(Buffer source, long repeat, long inner);

  /** A source of random numbers, as in {@link Tile#uniform}. */
  Launch noise(int stream, long perExample);

  /** A tensor that is written. */
  Launch store(Buffer target);

  /** A sum, as in {@link Tile#columnSum}. */
  Launch sum(Buffer result);

  /** A sum, as in {@link Tile#tally}. */
  Launch tally(Tally tally);

  /** Puts the kernel in line. */
  void launch();
}
