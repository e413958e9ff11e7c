package dev.lockstep.runtime;

/**
 * Examples that can be read in any order, which is why they can be sharded, shuffled and resumed.
 * {@link Datasets#open} reads the usual files; implement this for any other source.
 */
public interface Dataset {
  /** Returns the number of examples. */
  long size();

  /**
   * Fills each of the model's inputs and labels with one example. Several threads call this at
   * once, and an index must always give the same example.
   *
   * @param index from 0 to {@code size() - 1}
   * @param into valid only during this call
   * @throws DataException if this example is bad, which {@code --skip-bad} lets a run survive
   */
  void read(long index, Example into);
}
