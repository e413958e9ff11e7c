package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;
import static dev.lockstep.Padding.*;

import dev.lockstep.*;

// Each model has a twin of the same name in bench/keras_cases.py.

@Mirrored
@Sgd(learningRate = 0.1)
abstract class Arithmetic {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  @Dense(units = 4, activation = SIGMOID)
  Tensor b = on(x);

  Tensor left = a.times(b).minus(a.dividedBy(b.plus(1))).plus(0.5).times(1.5);
  Tensor mixed = left.plus(a.negate().minus(0.25).dividedBy(2));

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.1)
abstract class Functions {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4)
  Tensor a;

  @Dense(units = 4, activation = SOFTPLUS)
  Tensor b = on(x);

  Tensor smooth = concat(a.square(), b.sqrt(), b.negate().exp(), b.plus(0.1).log());
  Tensor parts = concat(smooth, a.abs(), b.pow(1.5), a.clip(-0.5, 0.7));

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.1)
abstract class Reductions {
  @Input(shape = {2, 3, 2})
  Tensor x;

  @Dense(units = 4, activation = TANH)
  Tensor a;

  Tensor spread = a.minus(a.mean(0, 1)).square().mean(0, 2);
  Tensor rows = a.mean(-1).sum(-1);
  Tensor channels = a.mean(0, 1).times(a.mean()).plus(a.sum().dividedBy(24));

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(concat(spread, rows, channels));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.1)
abstract class Choices {
  @Input(shape = 5)
  Tensor x;

  @Dense(units = 4)
  Tensor a;

  @Dense(units = 4)
  Tensor b = on(x);

  Tensor chosen = where(a.greaterThan(b), a, b.times(0.5)).plus(a.greaterThan(0.1).times(b));

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p = on(chosen.plus(stopGradient(a).times(b)));

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}

@Mirrored
@Sgd(learningRate = 0.1)
abstract class Residual {
  @Input(shape = {7, 6, 2})
  Tensor x;

  @Conv2D(filters = 3, kernel = 3, padding = SAME, activation = RELU)
  Tensor a;

  @Conv2D(filters = 3, kernel = 3, padding = SAME, bias = false)
  Tensor b;

  @BatchNorm Tensor norm;

  @Activate(RELU)
  Tensor sum = on(a.plus(norm));

  @GlobalAveragePool Tensor pooled = on(concat(sum, a, x));

  @Dense(units = 3, activation = SOFTMAX)
  Tensor p;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, p);
}
