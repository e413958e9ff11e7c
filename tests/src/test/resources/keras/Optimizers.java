package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

// Each model has a twin of the same name in bench/keras_cases.py.

@Mirrored
@Sgd(learningRate = 0.05, momentum = 0.9)
abstract class SgdMomentum {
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
@Sgd(learningRate = 0.05, momentum = 0.8, nesterov = true)
abstract class SgdNesterov {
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
@Sgd(learningRate = 0.1, momentum = 0.9, nesterov = true, decay = 0.2)
abstract class SgdDecay {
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
@Sgd(learningRate = 0.1, momentum = 0.5, clipNorm = 0.3)
abstract class SgdClipNorm {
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
@Sgd(learningRate = 0.1, globalClipNorm = 0.5)
abstract class SgdGlobalClipNorm {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH, l2 = 0.1)
  Tensor a;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.1, clipValue = 0.05)
abstract class SgdClipValue {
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
@Adam
abstract class AdamDefaults {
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
@Adam(learningRate = 0.02, beta1 = 0.7, beta2 = 0.9, epsilon = 0.01)
abstract class AdamTuned {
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
@Adam(learningRate = 0.02, clipNorm = 0.2)
abstract class AdamClipNorm {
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
@Adam(learningRate = 0.02, globalClipNorm = 0.3)
abstract class AdamGlobalClipNorm {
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
@Adam(learningRate = 0.02, clipValue = 0.05)
abstract class AdamClipValue {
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
@AdamW
abstract class AdamWDefaults {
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
@AdamW(learningRate = 0.02, weightDecay = 0.5, clipNorm = 0.2)
abstract class AdamWTuned {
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
@RmsProp
abstract class RmsPropDefaults {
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
@RmsProp(learningRate = 0.01, rho = 0.8, momentum = 0.7, epsilon = 0.001, clipValue = 0.1)
abstract class RmsPropTuned {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}
