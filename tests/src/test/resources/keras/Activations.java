package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

// Each model has a twin of the same name in bench/keras_cases.py.

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithRelu {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = RELU)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(RELU)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithLeakyRelu {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = LEAKY_RELU)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(LEAKY_RELU)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithElu {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = ELU)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(ELU)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithGelu {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = GELU)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(GELU)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithSilu {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = SILU)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(SILU)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithTanh {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(TANH)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithSigmoid {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = SIGMOID)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(SIGMOID)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithSoftmax {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = SOFTMAX)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(SOFTMAX)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.3)
abstract class WithSoftplus {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = SOFTPLUS)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x.times(2));

  @Activate(SOFTPLUS)
  Tensor apart;

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(a, apart));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}
