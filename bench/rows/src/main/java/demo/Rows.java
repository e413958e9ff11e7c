package demo;

import static dev.lockstep.Activation.SOFTMAX;
import static dev.lockstep.Ops.CLASSES;
import static dev.lockstep.Ops.FEATURES;
import static dev.lockstep.Ops.sparseCategoricalCrossentropy;

import dev.lockstep.Dense;
import dev.lockstep.Fit;
import dev.lockstep.Input;
import dev.lockstep.Label;
import dev.lockstep.Loss;
import dev.lockstep.Mirrored;
import dev.lockstep.Sgd;
import dev.lockstep.Tensor;

/** So small that the time of a run is mostly that of reading its table. */
@Mirrored
@Sgd(learningRate = 0.01)
@Fit(epochs = 1, batch = 256)
abstract class Rows {
  @Input(shape = FEATURES)
  Tensor features;

  @Dense(units = CLASSES, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor label;
  @Loss Tensor loss = sparseCategoricalCrossentropy(label, probabilities);
}
