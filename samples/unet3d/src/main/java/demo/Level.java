package demo;

import static dev.lockstep.Activation.*;

import dev.lockstep.*;

/** One level of the U-Net: twice a convolution, batch norm and ReLU. */
@Block
abstract class Level {
  @Hyper static final int FILTERS = 4;

  @Input Tensor in;

  @Conv3D(filters = FILTERS, kernel = 3, padding = Padding.SAME)
  Tensor conv1;

  @BatchNorm Tensor norm1;

  @Activate(RELU)
  Tensor active1;

  @Conv3D(filters = FILTERS, kernel = 3, padding = Padding.SAME)
  Tensor conv2;

  @BatchNorm Tensor norm2;

  @Activate(RELU)
  Tensor out;
}
