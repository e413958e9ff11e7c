package demo;

import static dev.lockstep.Ops.*;

import demo.blocks.Decoder;
import demo.blocks.Encoder;
import dev.lockstep.*;

/** A variational autoencoder of one-hot protein sequences. It has no label: it learns its input. */
@Mirrored
@Adam(learningRate = ProteinVae.RATE, clipNorm = 100)
@Fit(epochs = 20, batch = 256, validationSplit = 0.1)
abstract class ProteinVae {
  @Hyper(min = 1e-5, max = 1e-2, log = true)
  static final double RATE = 1e-4;

  @Hyper(min = 8, max = 64)
  static final int LATENT = 50;

  @Hyper static final int LENGTH = 600;
  static final int LETTERS = 23;

  @Input(shape = {LENGTH, LETTERS})
  Tensor sequence;

  @Use(@Arg(name = "LATENT", value = LATENT))
  Encoder encoder;

  Tensor z = sample(encoder.mean, encoder.logVariance);

  @Use({@Arg(name = "LENGTH", value = LENGTH), @Arg(name = "LETTERS", value = LETTERS)})
  Decoder decoder;

  @Output Tensor residues = decoder.residues;
  @Loss Tensor reconstruction = categoricalCrossentropy(sequence, residues).sum();
  @Loss Tensor kl = divergence(encoder.mean, encoder.logVariance);

  @Replica
  static Tensor sample(Tensor mean, Tensor logVariance) {
    Tensor deviation = logVariance.times(0.5).exp();
    return mean.plus(deviation.times(normalLike(mean)));
  }

  /** The Kullback-Leibler divergence from the standard normal distribution. */
  @Replica
  static Tensor divergence(Tensor mean, Tensor logVariance) {
    return mean.square().plus(logVariance.exp()).minus(logVariance).minus(1).sum().times(0.5);
  }
}
