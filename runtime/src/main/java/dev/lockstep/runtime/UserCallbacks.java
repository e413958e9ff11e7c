package dev.lockstep.runtime;

import dev.lockstep.runtime.internal.setup.Setup;
import dev.lockstep.runtime.internal.training.Fit;
import dev.lockstep.runtime.internal.training.Hook;
import java.util.concurrent.Callable;

/** A user's typed callbacks, as the training loop calls them. */
final class UserCallbacks {
  private UserCallbacks() {}

  static <M> Hook before(Definition.Schedule<M> schedule) {
    return new Hook() {
      @Override
      public void beforeEpoch(Fit fit) {
        Run<M> run = new Run<>(fit);
        double rate = call(() -> schedule.rate(run.epoch(), run.learningRate(), run));
        Setup.requireRate("the rate that @Schedule gives for epoch " + run.epoch(), rate);
        fit.engine().setLearningRate(rate);
      }
    };
  }

  static <M> Hook after(Callback<M> callback) {
    return new Hook() {
      @Override
      public void afterEpoch(Fit fit) {
        call(
            () -> {
              callback.onEpochEnd(new Run<>(fit));
              return fit;
            });
      }
    };
  }

  private static <T> T call(Callable<T> usersCode) {
    try {
      return usersCode.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new IllegalStateException("a callback failed: " + e, e);
    }
  }
}
