package dev.lockstep.runtime.internal.training;

import dev.lockstep.kernels.internal.replicas.NonFiniteException;
import dev.lockstep.runtime.internal.data.Examples;
import dev.lockstep.runtime.internal.data.feed.Batch;
import dev.lockstep.runtime.internal.data.feed.Order;
import dev.lockstep.runtime.internal.data.feed.Prefetcher;
import dev.lockstep.runtime.internal.profile.TimeSplit;
import dev.lockstep.runtime.internal.setup.Setup;
import dev.lockstep.runtime.internal.store.NamedArray;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The training loop. */
public final class Fit {
  public static final String VALIDATION = "val_";
  public static final String LEARNING_RATE = "learning_rate";

  private final Engine engine;
  private final Examples training;
  private final @Nullable Examples validation;
  private final Observer observer;
  private final Order order;
  private final List<Hook> callbacks;
  private final List<Map<String, Double>> history = new ArrayList<>();
  private int epoch;
  private boolean stopping;
  private long steppingNanos;
  private @Nullable Snapshot kept;

  /**
   * The {@code user}'s callbacks run first, so they see the rate that an epoch was trained with.
   */
  public Fit(
      Engine engine,
      Examples training,
      @Nullable Examples validation,
      List<Hook> user,
      Observer observer) {
    this.engine = engine;
    this.training = training;
    this.validation = validation;
    this.observer = observer;
    this.order = engine.trainingOrder(training);
    this.callbacks = new ArrayList<>(user);
    callbacks.addAll(Rules.callbacks(engine.setup(), validation != null));
  }

  /** Trains to the end; {@code epochDone} runs after an epoch's callbacks, even if one fails. */
  public void run(Runnable epochDone) {
    observer.started(this);
    long first = engine.nextPass(order);
    long end = first + setup().epochs() * stepsPerEpoch();
    try (Prefetcher batches = engine.feed(training, order, first, end)) {
      do {
        epoch = history.size();
        engine.begun(order, first + (epoch + 1) * stepsPerEpoch());
        callbacks.forEach(callback -> callback.beforeEpoch(this));
        history.add(runEpoch(batches));
        observer.epochEnded(this);
        try {
          callbacks.forEach(callback -> callback.afterEpoch(this));
        } finally {
          epochDone.run();
        }
      } while (!stopping && history.size() < setup().epochs());
      double waited = 100.0 * batches.waitedNanos() / steppingNanos;
      note(String.format(Locale.ROOT, "The steps waited for input %.1f%% of their time.", waited));
    } catch (NonFiniteException e) {
      throw engine.diagnose(e, training, order);
    }
    warnIfWaiting(true);
    callbacks.forEach(callback -> callback.finish(this));
    if (kept != null) {
      engine.setWeights(kept.weights());
      note("Keeping the weights of " + kept.description() + ".");
    }
  }

  private Map<String, Double> runEpoch(Prefetcher batches) {
    observer.epochStarted(this);
    engine.resetScores();
    long start = System.nanoTime();
    for (long step = 1; step <= stepsPerEpoch(); step++) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("training was interrupted");
      }
      Batch batch = engine.profiler().await(batches);
      engine.train(batch);
      observer.stepped(this, step, batch.rows());
      warnIfWaiting(false);
    }
    steppingNanos += System.nanoTime() - start;
    Map<String, Double> logs = engine.scores();
    if (validation != null) {
      engine.evaluate(validation, observer).forEach((name, x) -> logs.put(VALIDATION + name, x));
    }
    logs.put(LEARNING_RATE, engine.learningRate());
    return Collections.unmodifiableMap(logs);
  }

  private void warnIfWaiting(boolean ended) {
    Optional<String> warning = engine.profiler().warning(ended);
    if (warning.isPresent()) {
      observer.warn(warning.get());
    }
  }

  /** Where the time of a step has gone; empty before the first. */
  public Optional<TimeSplit> timeSplit() {
    return engine.profiler().split();
  }

  public Engine engine() {
    return engine;
  }

  public Setup setup() {
    return engine.setup();
  }

  public long trainingSize() {
    return training.size();
  }

  /** 0 if nothing is held out. */
  public long validationSize() {
    return validation == null ? 0 : validation.size();
  }

  public long stepsPerEpoch() {
    return setup().stepsPerEpoch() > 0 ? setup().stepsPerEpoch() : order.stepsPerPass();
  }

  /** The epoch that is running or has just ended, counted from 0. */
  public int epoch() {
    return epoch;
  }

  /** The logs of each epoch that has ended. */
  public List<Map<String, Double>> history() {
    return Collections.unmodifiableList(history);
  }

  /** The logs of the last epoch that has ended; empty before the first. */
  public Map<String, Double> logs() {
    return history.isEmpty() ? Map.of() : history.get(history.size() - 1);
  }

  /** The epoch whose weights are the result so far, counted from 0. */
  public int resultEpoch() {
    return kept == null ? history.size() - 1 : kept.epoch();
  }

  /** The weights of {@link #resultEpoch}. */
  public List<NamedArray> result() {
    return kept == null ? engine.weights() : kept.weights();
  }

  /** Ends the fit after this epoch. */
  public void stop() {
    stopping = true;
  }

  /** Makes an epoch's weights the result, in place of the last ones. */
  void keep(Snapshot snapshot) {
    kept = snapshot;
  }

  boolean keeps() {
    return kept != null;
  }

  void note(String news) {
    observer.note(news);
  }
}
