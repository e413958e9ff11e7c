package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Strided convolutions over a signal, then a residual block at each position. */
@Mirrored
@Adam
@Fit(batch = 64)
abstract class SignalNet {
  @Input(shape = {1000, 6})
  Tensor signal;

  @Conv1D(filters = 40, kernel = 9, strides = 3, activation = SILU)
  Tensor coarse;

  @Conv1D(filters = 96, kernel = 5, strides = 2, activation = SILU)
  Tensor coarser;

  @LayerNorm Tensor normal;

  @Dense(units = 192, activation = TANH)
  Tensor wide;

  @Dropout(0.1)
  Tensor thinned;

  @Dense(units = 96)
  Tensor narrow;

  @GlobalAveragePool Tensor summary = on(coarser.plus(narrow));

  @Dense(units = 5, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor label;
  @Loss Tensor loss = sparseCategoricalCrossentropy(label, probabilities);
}
