package dev.lockstep.runtime.internal.session;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.runtime.internal.data.Examples;
import dev.lockstep.runtime.internal.data.Words;
import dev.lockstep.runtime.internal.setup.Setup;
import dev.lockstep.runtime.internal.setup.UsageException;
import dev.lockstep.runtime.internal.training.Fit;
import dev.lockstep.runtime.spi.Recipe;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that decides the steps of a fit, as a message would name it. The device, the replicas and the
 * number of epochs do not.
 */
public final class Identity {
  private static final int SHOWN = 4;

  private Identity() {}

  public static Map<String, String> of(String command, Fit fit) {
    Setup setup = fit.setup();
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("the command", command);
    facts.putAll(setup.values().spelled(true));
    facts.putAll(setup.values().spelled(false));
    facts.put("the batch", Integer.toString(setup.batch()));
    facts.put("the seed", Long.toString(setup.seed()));
    facts.put("the order of the examples", setup.shuffle() ? "shuffled" : "their own");
    facts.put("the training data", describe(fit.training()));
    facts.put("the validation data", describe(fit.validation()));
    facts.put(
        "--steps-per-epoch", setup.stepsPerEpoch() == 0 ? "absent" : "" + setup.stepsPerEpoch());
    facts.put("the first learning rate", Double.toString(setup.learningRate()));
    facts.put(
        "the list of callbacks",
        setup.rules().stream().map(Identity::describe).toList().toString());
    facts.put("the list of logged values", setup.scoreNames().toString());
    for (Buffer weight : setup.weights()) {
      facts.put("the weight '" + weight.name() + "'", Words.shape(weight.shape()));
    }
    facts.put(
        "the fingerprint of the layers, losses and optimizer", setup.blueprint().fingerprint());
    return facts;
  }

  /** Refuses to go on from a checkpoint that had other facts. */
  public static void requireSame(Map<String, String> saved, Map<String, String> now, Path run) {
    Set<String> names = new LinkedHashSet<>(now.keySet());
    names.addAll(saved.keySet());
    List<String> differences =
        names.stream()
            .filter(name -> !Objects.equals(saved.get(name), now.get(name)))
            .map(
                name ->
                    name
                        + " was "
                        + saved.getOrDefault(name, "absent")
                        + ", and is now "
                        + now.getOrDefault(name, "absent"))
            .toList();
    if (!differences.isEmpty()) {
      String more =
          differences.size() > SHOWN ? "\n  and " + (differences.size() - SHOWN) + " more" : "";
      throw new UsageException(
          "cannot resume "
              + run
              + ", which was trained otherwise:"
              + differences.stream().limit(SHOWN).collect(Collectors.joining("\n  ", "\n  ", more))
              + "\nAdd --resume to its first command, with all its options (--drop, --label, --set and so on), or start anew with another --out.");
    }
  }

  /** Checkpoints store this text, which a record's toString neither promises nor gives quickly. */
  private static String describe(Recipe.Rule rule) {
    if (rule instanceof Recipe.EarlyStopping stop) {
      return "EarlyStopping[monitor=%s, patience=%s, minDelta=%s, restoreBest=%s]"
          .formatted(stop.monitor(), stop.patience(), stop.minDelta(), stop.restoreBest());
    }
    if (rule instanceof Recipe.ReduceOnPlateau cut) {
      return "ReduceOnPlateau[monitor=%s, factor=%s, patience=%s, minLearningRate=%s]"
          .formatted(cut.monitor(), cut.factor(), cut.patience(), cut.minLearningRate());
    }
    return "KeepBest[monitor=" + ((Recipe.KeepBest) rule).monitor() + "]";
  }

  private static String describe(@Nullable Examples examples) {
    return examples == null
        ? "absent"
        : Words.count(examples.size(), "example")
            + " with the fingerprint "
            + Long.toHexString(examples.fingerprint());
  }
}
