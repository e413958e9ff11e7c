package club;

import static dev.lockstep.Ops.*;

import dev.lockstep.*;

/** Its table is one that later releases read otherwise: in its columns, classes and split. */
@Mirrored
@Adam(learningRate = 0.02)
@Fit(epochs = 3, batch = 8, validationSplit = 0.25)
@EarlyStopping(monitor = "loss", patience = 9, restoreBest = true)
abstract class Members {
  @Input(shape = 1) Tensor age;
  @Input(shape = 1) Tensor income;
  @Input(shape = 3) Tensor rest;
  Tensor all = concat(age, income, rest);
  @Use Head head;

  @Schedule
  static double decay(int epoch, double rate) {
    return rate * 0.9;
  }
}
