package peer;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Blocks;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.convolutional.Conv1d;
import ai.djl.nn.convolutional.Conv2d;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import ai.djl.nn.norm.Dropout;
import ai.djl.nn.pooling.Pool;
import java.util.List;

/**
 * The networks of peers.py, with channels first, as DJL has them. Each ends in its logits. There is
 * no U-Net, since DJL's PyTorch engine has no transposed convolution.
 */
final class Networks {
  private Networks() {}

  /** Adds each layer's activity penalty to {@code penalties}, on every forward pass. */
  static Block topkMlp(List<NDArray> penalties) {
    SequentialBlock net = new SequentialBlock();
    int[] units = {512, 4096, 512};
    float[] rates = {0.2f, 0.3f, 0.5f};
    for (int layer = 0; layer < units.length; layer++) {
      boolean first = layer == 0;
      net.add(dense(units[layer]))
          .addSingleton(
              linear -> {
                NDArray active = Activation.relu(linear);
                NDArray total = (first ? linear : active).abs().sum();
                penalties.add(
                    total.mul((first ? 1e-3f : 1e-4f) / (float) linear.getShape().get(0)));
                return active;
              })
          .add(BatchNorm.builder().build())
          .add(dropout(rates[layer]));
    }
    return net.add(dense(100));
  }

  static Block residueConv1d() {
    SequentialBlock net =
        new SequentialBlock()
            .add(Conv1d.builder().setFilters(64).setKernelShape(new Shape(3)).build())
            .add(Activation.reluBlock())
            .add(Blocks.batchFlattenBlock());
    for (int layer = 0; layer < 4; layer++) {
      net.add(dense(50)).add(Activation.reluBlock());
    }
    return net.add(dense(10));
  }

  static Block fashionCnn() {
    SequentialBlock net = new SequentialBlock();
    Shape two = new Shape(2, 2);
    for (int filters : new int[] {32, 64}) {
      net.add(
              Conv2d.builder()
                  .setFilters(filters)
                  .setKernelShape(new Shape(5, 5))
                  .optPadding(two)
                  .build())
          .add(Activation.reluBlock())
          .add(Pool.maxPool2dBlock(two, two));
    }
    return net.add(Blocks.batchFlattenBlock())
        .add(dense(1024))
        .add(Activation.reluBlock())
        .add(dropout(0.4f))
        .add(dense(10));
  }

  private static Block dense(int units) {
    return Linear.builder().setUnits(units).build();
  }

  private static Block dropout(float rate) {
    return Dropout.builder().optRate(rate).build();
  }
}
