@Mirrored
@Adam(globalClipNorm = 1)
abstract class Residual {
  @Input(shape = {8, 8, 4}) Tensor image;
  @Conv2D(filters = 4, kernel = 3, padding = SAME, bias = false) Tensor edges;
  @BatchNorm Tensor norm;
  @Activate(RELU) Tensor joined = on(norm.plus(image));
  @MaxPool Tensor pooled;
  @GlobalAveragePool Tensor features;
  @Dense(units = 1, activation = SIGMOID) Tensor risk;

  @Label Tensor y;
  @Loss Tensor loss = binaryCrossentropy(y, risk);
}
