package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;

/** Some columns of a wide matrix, and the narrow matrix that holds only those. */
record Columns(long first, long width, Buffer part, Buffer whole) {
  void insert(Script script) {
    copy(script, part, Argument.of(0, width), whole, inWhole());
  }

  void extract(Script script) {
    copy(script, whole, inWhole(), part, Argument.of(0, width));
  }

  private Argument inWhole() {
    return Argument.of(first, whole.elements() / (part.elements() / width));
  }

  private void copy(Script script, Buffer from, Argument source, Buffer to, Argument target) {
    long rows = part.count(script.rows) / width;
    script.forEach(
        "copy_columns",
        rows * Blocks.toCover(width, 4),
        script.tensor(from),
        source,
        script.tensor(to),
        target,
        Argument.of(rows),
        Argument.of(width));
  }
}
