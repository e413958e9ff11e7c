package dev.lockstep.tests.trainer;

import dev.lockstep.runtime.Dataset;
import dev.lockstep.runtime.Example;
import dev.lockstep.runtime.Settings;
import dev.lockstep.runtime.Trainer;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.GeneratedTrainer;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** A small classifier that takes its sizes from the data, and three clouds of points to learn. */
final class Blobs implements Dataset {
  static final int FEATURES = 4;
  static final int CLASSES = 3;
  static final int SIZE = 100;

  static final String SOURCE =
      """
      @Mirrored
      @Sgd(learningRate = BlobNet.RATE, momentum = 0.5)
      @Fit(epochs = 3, batch = BlobNet.BATCH, validationSplit = 0.25)
      abstract class BlobNet {
        @Hyper static final double RATE = 0.1;
        @Hyper static final int UNITS = 8;
        @Hyper static final boolean FIXED = false;
        @Hyper static final int BATCH = 16;

        @Input(shape = FEATURES) Tensor point;
        @Frozen(FIXED) @Dense(units = UNITS, activation = RELU) Tensor hidden;
        @BatchNorm(momentum = 0.5) Tensor norm;
        @Dropout(0.1) Tensor thinned;
        @Dense(units = CLASSES, activation = SOFTMAX) Tensor odds;

        @Label Tensor cloud;
        @Loss Tensor loss = sparseCategoricalCrossentropy(cloud, odds);
        Metric accuracy = accuracy(cloud, odds);
      }
      """;

  /** What only code that knows the generated class can call. */
  private static final String USER =
      """
      class User {
        static float[] predict(Object trainer, float[] points) {
          return ((BlobNetTrainer) trainer).predict(points);
        }

        static long bytesOfPredicting(Object trainer, float[] points) {
          var threads =
              (com.sun.management.ThreadMXBean)
                  java.lang.management.ManagementFactory.getThreadMXBean();
          long least = Long.MAX_VALUE;
          for (int call = 0; call < 5; call++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            predict(trainer, points);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
          }
          return least;
        }

        static Object load(Path run, Settings settings) {
          return BlobNetTrainer.load(run, settings);
        }
      }
      """;

  static final Compilation COMPILED = Javac.compile(SOURCE, USER).orFail();
  static final GeneratedTrainer TRAINER = COMPILED.trainer("BlobNet");
  static final Blobs DATA = new Blobs();
  static final Path CSV = writeCsv();

  private Blobs() {}

  static Trainer<Object> open(Settings settings) {
    return TRAINER.open(settings);
  }

  static float[] point(long index) {
    Random random = new Random(index * 7919);
    float[] point = new float[FEATURES];
    for (int i = 0; i < FEATURES; i++) {
      point[i] = (float) (0.3 * random.nextGaussian()) + (i == index % CLASSES ? 2 : 0);
    }
    return point;
  }

  @Override
  public long size() {
    return SIZE;
  }

  @Override
  public void read(long index, Example into) {
    into.set("point", point(index)).set("cloud", (double) (index % CLASSES));
  }

  private static Path writeCsv() {
    StringBuilder text = new StringBuilder("a,b,c,d,cloud\n");
    for (int index = 0; index < SIZE; index++) {
      for (float value : point(index)) {
        text.append(value).append(',');
      }
      text.append(index % CLASSES).append('\n');
    }
    try {
      return Files.writeString(Scratch.folder().resolve("blobs.csv"), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
