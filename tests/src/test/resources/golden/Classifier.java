@Mirrored
@Sgd(learningRate = 0.1)
abstract class Classifier {
  @Input(shape = FEATURES) Tensor x;
  @Dense(units = 16, activation = RELU) Tensor hidden;
  @Dense(units = CLASSES, activation = SOFTMAX) Tensor odds;

  @Label Tensor y;
  @Loss Tensor loss = sparseCategoricalCrossentropy(y, odds);
  Metric accuracy = accuracy(y, odds);
}
