package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Two stages of small kernels with batch norm, on colour photos. */
@Mirrored
@Sgd(learningRate = 0.01, momentum = 0.9, nesterov = true)
@Fit(batch = 48)
abstract class PhotoVgg {
  @Input(shape = {32, 32, 3})
  Tensor photo;

  @Use(@Arg(name = "FILTERS", value = 24))
  Stage near;

  @Use(@Arg(name = "FILTERS", value = 72))
  Stage far;

  @GlobalAveragePool Tensor summary;

  @Dense(units = 20, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor label;
  @Loss Tensor loss = sparseCategoricalCrossentropy(label, probabilities);

  @Block
  abstract static class Stage {
    @Hyper static final int FILTERS = 1;

    @Input Tensor in;

    @Conv2D(filters = FILTERS, kernel = 3, padding = Padding.SAME)
    Tensor first;

    @BatchNorm Tensor firstNormal;

    @Activate(RELU)
    Tensor firstActive;

    @Conv2D(filters = FILTERS, kernel = 3, padding = Padding.SAME)
    Tensor second;

    @BatchNorm Tensor secondNormal;

    @Activate(RELU)
    Tensor secondActive;

    @MaxPool Tensor pooled;
  }
}
