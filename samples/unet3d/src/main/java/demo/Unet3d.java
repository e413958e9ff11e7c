package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Gives each voxel of the middle eight of twelve slices one of nine classes. */
@Mirrored(precision = Precision.MIXED_FLOAT16)
@Adam(learningRate = Unet3d.RATE)
@Fit(epochs = 200, batchPerReplica = 6, validationSplit = 0.2)
@EarlyStopping(patience = 25)
@ReduceOnPlateau(patience = 10)
@KeepBest
abstract class Unet3d {
  @Hyper static final int SIDE = 64;

  @Hyper(min = 1e-5, max = 1e-2, log = true)
  static final double RATE = 1e-4;

  @Input(shape = {12, SIDE, SIDE, 4})
  Tensor volume;

  @Use(@Arg(name = "FILTERS", value = 4))
  Level down1;

  @MaxPool(size = {1, 2, 2})
  Tensor pooled1;

  @Dropout(0.2)
  Tensor thinned1;

  @Use(@Arg(name = "FILTERS", value = 8))
  Level down2;

  @MaxPool(size = {1, 2, 2})
  Tensor pooled2;

  @Dropout(0.2)
  Tensor thinned2;

  @Use(@Arg(name = "FILTERS", value = 16))
  Level bottom;

  @Conv3DTranspose(
      filters = 8,
      kernel = {1, 2, 2},
      strides = {1, 2, 2})
  Tensor widened2;

  @Use(@Arg(name = "FILTERS", value = 8))
  Level up2 = on(concat(widened2, down2.out));

  @Conv3DTranspose(
      filters = 4,
      kernel = {1, 2, 2},
      strides = {1, 2, 2})
  Tensor widened1;

  @Use(@Arg(name = "FILTERS", value = 4))
  Level up1 = on(concat(widened1, down1.out));

  @Conv3D(
      filters = 9,
      kernel = {5, 1, 1},
      activation = SOFTMAX)
  Tensor probabilities;

  @Label(
      shape = {8, SIDE, SIDE},
      firstClass = 1)
  Tensor classes;

  @Loss Tensor loss = sparseCategoricalCrossentropy(classes, probabilities);
  Metric recall = recall(classes, probabilities);
}
