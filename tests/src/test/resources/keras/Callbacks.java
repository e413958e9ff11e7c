package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

// Each model has a twin of the same name in bench/keras_cases.py.

@Mirrored
@Sgd(learningRate = 0.1, momentum = 0.9)
abstract class Scheduled {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);

  @Schedule
  static double slowDown(int epoch, double rate) {
    return rate * 0.8 / (1 + epoch);
  }
}

@Mirrored
@Adam(learningRate = 0.1)
@ReduceOnPlateau(factor = 0.5, patience = 2, minLearningRate = 0.02)
abstract class Plateau {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Adam(learningRate = 0.05)
@EarlyStopping(patience = 3, minDelta = 0.001, restoreBest = true)
abstract class StoppedEarly {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  @BatchNorm(momentum = 0.5)
  Tensor norm;

  @Flatten Tensor flat;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}
