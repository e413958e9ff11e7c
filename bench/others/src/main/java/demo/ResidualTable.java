package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Residual blocks with layer norm and GELU, on the rows of a table. */
@Mirrored
@Adam
@Fit(batch = 384)
abstract class ResidualTable {
  @Input(shape = 150)
  Tensor row;

  @Dense(units = 320)
  Tensor embedded;

  @Use Residual first;
  @Use Residual second;
  @Use Residual third;

  @Dense(units = 30, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor label;
  @Loss Tensor loss = sparseCategoricalCrossentropy(label, probabilities);

  @Block
  abstract static class Residual {
    @Input Tensor in;

    @LayerNorm Tensor normal;

    @Dense(units = 880, activation = GELU)
    Tensor wide;

    @Dense(units = 320)
    Tensor narrow;

    Tensor out = in.plus(narrow);
  }
}
