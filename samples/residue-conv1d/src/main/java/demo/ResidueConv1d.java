package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Puts a pair of protein residues in one of ten classes, from 566 features of the pair. */
@Mirrored
@Sgd(
    learningRate = ResidueConv1d.RATE,
    momentum = ResidueConv1d.MOMENTUM,
    nesterov = true,
    decay = 1e-6)
@Fit(epochs = 10, batch = 100, validationSplit = 0.2, shuffleSplit = true)
abstract class ResidueConv1d {
  @Hyper(min = 10, max = 50)
  static final int NEURONS = 50;

  @Hyper(min = 0, max = 1)
  static final double MOMENTUM = 0.9;

  @Hyper(min = 1e-4, max = 0.2, log = true)
  static final double RATE = 0.01;

  @Input(shape = {566, 1})
  Tensor features;

  @Conv1D(filters = 64, kernel = 3, activation = RELU)
  Tensor motifs;

  @Flatten Tensor flat;

  @Dense(units = NEURONS, activation = RELU)
  Tensor hidden1;

  @Dense(units = NEURONS, activation = RELU)
  Tensor hidden2;

  @Dense(units = NEURONS, activation = RELU)
  Tensor hidden3;

  @Dense(units = NEURONS, activation = RELU)
  Tensor hidden4;

  @Dense(units = 10, activation = SOFTMAX)
  Tensor probabilities;

  @Label(shape = 10)
  Tensor classes;

  @Loss Tensor loss = categoricalCrossentropy(classes, probabilities);
  Metric accuracy = accuracy(classes, probabilities);
  Metric precision = precision(classes, probabilities);
}
