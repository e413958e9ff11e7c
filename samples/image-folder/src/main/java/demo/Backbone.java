package demo;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;
import dev.lockstep.runtime.Dataset;
import dev.lockstep.runtime.Example;
import dev.lockstep.runtime.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;

/** The network in {@code backbone.onnx}. It learns eight fabrics; its {@code main} exports it. */
@Mirrored
@Adam(learningRate = 3e-3)
@Fit(epochs = 8, batch = 32, validationSplit = 0.1)
abstract class Backbone {
  static final int SIDE = 48;

  @Input(shape = {SIDE, SIDE, 3})
  Tensor photo;

  @Rescale(value = 4, offset = -2)
  Tensor centred;

  @Conv2D(filters = 16, kernel = 3, strides = 2, padding = Padding.SAME, activation = RELU)
  Tensor edges;

  @Conv2D(filters = 24, kernel = 3, strides = 2, padding = Padding.SAME, activation = RELU)
  Tensor corners;

  @Conv2D(filters = 48, kernel = 3, strides = 2, padding = Padding.SAME, activation = RELU)
  Tensor features;

  @GlobalAveragePool Tensor pooled;

  @Dense(units = 8, activation = SOFTMAX)
  Tensor probabilities;

  @Label Tensor fabric;
  @Loss Tensor loss = sparseCategoricalCrossentropy(fabric, probabilities);
  Metric accuracy = accuracy(fabric, probabilities);

  public static void main(String[] args) {
    if (args.length != 1) {
      System.err.println("usage: Backbone FILE.onnx");
      System.exit(2);
    }
    Settings settings = Settings.defaults().progress(System.err);
    try (var trainer = BackboneTrainer.open(settings)) {
      trainer.fit(new Swatches(6000));
      trainer.export(Path.of(args[0]));
    }
  }

  private record Swatches(long size) implements Dataset {
    private static final List<Fabric> FABRICS = List.of(Fabric.values());

    @Override
    public void read(long index, Example into) {
      int fabric = (int) (index % FABRICS.size());
      into.set("fabric", fabric);
      into.set("photo", FABRICS.get(fabric).photograph(SIDE, new SplittableRandom(index)));
    }
  }
}
