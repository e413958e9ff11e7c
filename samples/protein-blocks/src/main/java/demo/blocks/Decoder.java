package demo.blocks;

import static dev.lockstep.Activation.*;

import dev.lockstep.*;

/** Maps a point of the latent space to the probabilities of the letters at each position. */
@Block
public abstract class Decoder {
  @Hyper static final int LENGTH = 600;
  @Hyper static final int LETTERS = 23;
  @Hyper static final int HIDDEN = 200;

  @Input Tensor latent;

  @Dense(units = HIDDEN, activation = RELU)
  Tensor hidden;

  @Dropout(0.33)
  Tensor thinned;

  @Dense(units = LENGTH * LETTERS)
  Tensor flat;

  @Reshape({LENGTH, LETTERS})
  Tensor logits;

  @Activate(SOFTMAX)
  public Tensor residues;
}
