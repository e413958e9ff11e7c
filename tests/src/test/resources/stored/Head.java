package club;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

@Block
public abstract class Head {
  @Hyper(min = 4, max = 8) public static final int UNITS = 6;

  @Input Tensor in;
  @BatchNorm(momentum = 0.7) Tensor norm;
  @Dense(units = UNITS, activation = TANH) Tensor hidden;
  @Dropout(0.1) Tensor thinned;
  @Output @Dense(units = CLASSES, activation = SOFTMAX) public Tensor odds;

  @Label Tensor plan;
  @Loss Tensor loss = sparseCategoricalCrossentropy(plan, odds);
  Metric accuracy = accuracy(plan, odds);
}
