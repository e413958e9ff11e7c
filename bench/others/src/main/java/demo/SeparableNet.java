package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** A strided stem, then depthwise and pointwise convolutions with batch norm. */
@Mirrored
@Adam
@Fit(batch = 40)
abstract class SeparableNet {
  @Input(shape = {80, 60, 3})
  Tensor photo;

  @Conv2D(filters = 28, kernel = 3, strides = 2, activation = RELU)
  Tensor stem;

  @Use(@Arg(name = "FILTERS", value = 56))
  Stage near;

  @Use(@Arg(name = "FILTERS", value = 112))
  Stage middle;

  @Use(@Arg(name = "FILTERS", value = 224))
  Stage far;

  @GlobalAveragePool Tensor summary;

  @Dense(units = 12, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor label;
  @Loss Tensor loss = sparseCategoricalCrossentropy(label, probabilities);

  @Block
  abstract static class Stage {
    @Hyper static final int FILTERS = 1;

    @Input Tensor in;

    @DepthwiseConv2D(kernel = 3, padding = Padding.SAME)
    Tensor spatial;

    @Conv2D(filters = FILTERS, kernel = 1, bias = false)
    Tensor mixed;

    @BatchNorm Tensor normal;

    @Activate(RELU)
    Tensor active;

    @AveragePool Tensor pooled;
  }
}
