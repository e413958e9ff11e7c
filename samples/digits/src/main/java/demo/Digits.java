package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

@Mirrored
@Adam(learningRate = 0.01)
@Fit(data = "classpath:digits.csv", epochs = 20, batch = 64, validationSplit = 0.2)
@EarlyStopping(monitor = "val_accuracy", patience = 5, restoreBest = true)
abstract class Digits {
  @Input(shape = {8, 8, 1})
  Tensor pixels;

  @Rescale(1 / 16.0)
  Tensor scaled;

  @Conv2D(filters = 16, kernel = 3, activation = RELU)
  Tensor edges;

  @Flatten Tensor flat;

  @Dense(units = CLASSES, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor digit;
  @Loss Tensor loss = sparseCategoricalCrossentropy(digit, probabilities);
  Metric accuracy = accuracy(digit, probabilities);
}
