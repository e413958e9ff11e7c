package dev.lockstep.runtime.internal.store;

import java.util.LinkedHashMap;
import java.util.Map;

/** Migrates the identity of a checkpoint of format 1, which is stored in the words of a message. */
final class Format1Identity {
  private static final String WEIGHT = "the weight '";

  /** It hashed the compiler's own classes. */
  private static final String FINGERPRINT = "the fingerprint of the layers, losses and optimizer";

  private static final Map<String, Fact> FACTS =
      Map.ofEntries(
          Map.entry("the command", Fact.COMMAND),
          Map.entry("the batch", Fact.BATCH),
          Map.entry("the seed", Fact.SEED),
          Map.entry("the order of the examples", Fact.SHUFFLE),
          Map.entry("the training data", Fact.TRAINING_DATA),
          Map.entry("the validation data", Fact.VALIDATION_DATA),
          Map.entry("--steps-per-epoch", Fact.STEPS_PER_EPOCH),
          Map.entry("the first learning rate", Fact.LEARNING_RATE),
          Map.entry("the list of callbacks", Fact.CALLBACKS),
          Map.entry("the list of logged values", Fact.SCORES),
          Map.entry("--monitor", Fact.MONITOR),
          Map.entry("the number of epochs", Fact.EPOCHS));

  private Format1Identity() {}

  static Map<String, String> migrate(Map<String, String> stored) {
    Map<String, String> facts = new LinkedHashMap<>();
    stored.forEach(
        (words, value) -> {
          Fact fact = FACTS.get(words);
          if (fact != null) {
            if (!value.equals("absent")) {
              facts.put(fact.key(), migrate(fact, value));
            }
          } else if (words.startsWith(WEIGHT)) {
            String name = words.substring(WEIGHT.length(), words.length() - 1);
            facts.put(Fact.WEIGHT + name, value.replace('(', '[').replace(')', ']'));
          } else if (!words.equals(FINGERPRINT)) {
            facts.put(words, migrateRange(value));
          }
        });
    return facts;
  }

  private static String migrate(Fact fact, String value) {
    return switch (fact) {
      case SHUFFLE -> Boolean.toString(value.equals("shuffled"));
      case TRAINING_DATA, VALIDATION_DATA ->
          value.replace(",", "").replaceFirst(" examples? with the fingerprint ", "/");
      default -> value;
    };
  }

  private static String migrateRange(String value) {
    return value.replaceFirst("searched from (.+) to ", "$1..").replace(" on a log scale", " log");
  }
}
