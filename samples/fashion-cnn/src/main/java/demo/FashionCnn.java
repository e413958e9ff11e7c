package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Tells ten kinds of clothing apart in the 28 by 28 photos of Fashion-MNIST. */
@Mirrored
@Adam(learningRate = 1e-3)
@Fit(epochs = 10, batch = 128)
abstract class FashionCnn {
  @Input(shape = {28, 28, 1})
  Tensor pixels;

  @Rescale(1 / 255.0)
  Tensor scaled;

  @Conv2D(filters = 32, kernel = 5, padding = Padding.SAME, activation = RELU)
  Tensor edges;

  @MaxPool(size = 2)
  Tensor pooledEdges;

  @Conv2D(filters = 64, kernel = 5, padding = Padding.SAME, activation = RELU)
  Tensor shapes;

  @MaxPool(size = 2)
  Tensor pooledShapes;

  @Flatten Tensor flat;

  @Dense(units = 1024, activation = RELU)
  Tensor hidden;

  @Dropout(0.4)
  Tensor thinned;

  @Dense(units = 10, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor garment;
  @Loss Tensor loss = sparseCategoricalCrossentropy(garment, probabilities);
  Metric accuracy = accuracy(garment, probabilities);
}
