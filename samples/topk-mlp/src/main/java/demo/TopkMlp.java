package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Ranks many classes for each row of a table, and takes its sizes from the data. */
@Mirrored
@Adam(learningRate = 1e-3)
@Fit(epochs = 100, batch = 256, validationSplit = 0.2)
@EarlyStopping(monitor = "val_top10", patience = 10, restoreBest = true)
abstract class TopkMlp {
  @Input(shape = FEATURES)
  Tensor features;

  // The activation stands apart, so that the penalty is taken before it.
  @Dense(units = 512, init = Init.HE_UNIFORM, activityL1 = 1e-3)
  Tensor dense1;

  @Activate(RELU)
  Tensor active1;

  @BatchNorm(momentum = 0)
  Tensor norm1;

  @Dropout(0.2)
  Tensor thinned1;

  @Dense(units = 4096, activation = RELU, init = Init.HE_UNIFORM, activityL1 = 1e-4)
  Tensor dense2;

  @BatchNorm(momentum = 0)
  Tensor norm2;

  @Dropout(0.3)
  Tensor thinned2;

  @Dense(units = 512, activation = RELU, init = Init.HE_UNIFORM, activityL1 = 1e-4)
  Tensor dense3;

  @BatchNorm(momentum = 0)
  Tensor norm3;

  @Dropout(0.5)
  Tensor thinned3;

  @Dense(units = CLASSES, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor label;
  @Loss Tensor loss = sparseCategoricalCrossentropy(label, probabilities);
  Metric top10 = topKAccuracy(label, probabilities, 10);

  /** Keeps the rate for ten epochs, then lowers it by a tenth in each. */
  @Schedule
  static double slowDown(int epoch, double rate) {
    return epoch < 10 ? rate : 0.9 * rate;
  }
}
