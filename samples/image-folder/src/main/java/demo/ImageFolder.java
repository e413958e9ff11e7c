package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Sorts photos into the classes of their folders, with a new head on a pretrained backbone. */
@Mirrored
@Adam(learningRate = ImageFolder.RATE)
@Fit(epochs = 10, batch = 32)
abstract class ImageFolder {
  @Hyper static final int SIDE = 48;
  @Hyper static final boolean FROZEN = true;

  @Hyper(min = 1e-5, max = 1e-1, log = true)
  static final double RATE = 1e-2;

  @Input(shape = {SIDE, SIDE, 3})
  Tensor photo;

  @Rescale(1 / 255.0)
  Tensor scaled;

  @RandomFlip(vertical = false)
  Tensor flipped;

  @RandomRotation(0.05)
  Tensor turned;

  @RandomZoom(0.1)
  Tensor zoomed;

  @Frozen(FROZEN)
  @Pretrained(value = "classpath:backbone.onnx", until = "features")
  Tensor backbone;

  @GlobalAveragePool Tensor pooled;

  @Dropout(0.2)
  Tensor thinned;

  @Dense(units = CLASSES, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor kind;
  @Loss Tensor loss = sparseCategoricalCrossentropy(kind, probabilities);
  Metric accuracy = accuracy(kind, probabilities);
}
