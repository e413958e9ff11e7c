package demo.blocks;

import static dev.lockstep.Activation.*;
import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Maps a sequence to a normal distribution over the latent space. */
@Block
public abstract class Encoder {
  @Hyper static final int LATENT = 50;

  @Input Tensor sequence;
  @Flatten Tensor flat;

  @Dense(units = 4 * LATENT, activation = RELU)
  Tensor hidden;

  @Dropout(0.33)
  Tensor thinned;

  @Output
  @Dense(units = LATENT)
  public Tensor mean;

  @Output
  @Dense(units = LATENT)
  public Tensor logVariance = on(thinned);
}
