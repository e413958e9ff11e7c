package dev.lockstep.tests.language;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/** The source of a random model, which is valid until it is mutated. */
final class RandomModel {
  private static final List<String> ACTIVATIONS =
      List.of(
          "LINEAR",
          "RELU",
          "LEAKY_RELU",
          "ELU",
          "GELU",
          "SILU",
          "TANH",
          "SIGMOID",
          "SOFTMAX",
          "SOFTPLUS");
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<![\\w.])\\d+(?![\\w.])|\\bt\\d+\\b(?=[.,)])|\\b(SAME|SOFTMAX|TANH|WIDTH)\\b");

  private final Random random;
  private final List<String> fields = new ArrayList<>();
  private int rank;
  private int last;

  RandomModel(long seed) {
    random = new Random(seed);
    rank = 1 + random.nextInt(3);
    fields.add(
        "@Input(shape = %s) Tensor t0;"
            .formatted(List.of("36", "{12, 3}", "{6, 3, 2}").get(rank - 1)));
    for (int i = 1 + random.nextInt(6); i > 0; i--) {
      addStep();
    }
    add(
        rank > 1
            ? pick("@Flatten", "@GlobalAveragePool", "@GlobalMaxPool") + " Tensor NEW;"
            : "@Activate(TANH) Tensor NEW;");
    add("@Dense(units = 3, activation = SOFTMAX) Tensor NEW;");
    fields.add("@Label Tensor y;");
    fields.add(
        "@Loss Tensor loss = %s;"
            .formatted(
                pick(
                        "sparseCategoricalCrossentropy(y, OLD)",
                        "categoricalCrossentropy(oneHot(y, 3), OLD)",
                        "meanSquaredError(oneHot(y, 3), OLD)")
                    .replace("OLD", "t" + last)));
    fields.add(
        "Metric score = %s;"
            .formatted(
                pick(
                        "accuracy(y, OLD)",
                        "topKAccuracy(y, OLD, 2)",
                        "recall(y, OLD)",
                        "average(OLD.square())")
                    .replace("OLD", "t" + last)));
  }

  private void addStep() {
    String activation = "activation = " + ACTIVATIONS.get(random.nextInt(ACTIVATIONS.size()));
    String size = pick("2", "3", "WIDTH", "WIDTH + 1");
    String window =
        "%s, strides = %s, padding = SAME".formatted(pick("1", "2", "3"), pick("1", "2"));
    switch (random.nextInt(rank > 1 ? 9 : 6)) {
      case 0 ->
          add(
              "%s@Dense(units = %s, %s%s) Tensor NEW;"
                  .formatted(
                      pick("", "", "@Frozen "),
                      size,
                      activation,
                      pick("", ", l2 = 0.01", ", activityL1 = 0.01", ", bias = false")));
      case 1 ->
          add(
              pick(
                      "@BatchNorm(epsilon = 0.1)",
                      "@Dropout(0.25)",
                      "@Rescale(value = 0.5, offset = 1)")
                  + " Tensor NEW;");
      case 2 ->
          add(
              "Tensor NEW = "
                  + pick(
                      "OLD.minus(OLD.mean())",
                      "concat(OLD, OLD.abs())",
                      "OLD.plus(normalLike(OLD).times(0.1))",
                      "where(OLD.greaterThan(0), OLD, 0.5).clip(-2, 2)")
                  + ";");
      case 3 -> add("Tensor NEW = smooth(OLD, %s);".formatted(pick("0", "1", "3")));
      case 4, 5 ->
          add(
              "@Use(@Arg(name = \"UNITS\", value = %s)) Gate gate%d;".formatted(size, last),
              "Tensor NEW = gate%d.out;".formatted(last));
      case 6, 7 ->
          add(
              "@Conv%dD(filters = %s, kernel = %s, %s) Tensor NEW;"
                  .formatted(rank - 1, size, window, activation));
      default ->
          add("@%s(size = %s) Tensor NEW;".formatted(pick("MaxPool", "AveragePool"), window));
    }
  }

  private void add(String... lines) {
    for (String line : lines) {
      fields.add(line.replace("OLD", "t" + last).replace("NEW", "t" + (last + 1)));
    }
    last++;
  }

  /** Makes one careless edit, which may or may not be a mistake. */
  RandomModel mutated() {
    int at = random.nextInt(fields.size());
    String line = fields.get(at);
    List<java.util.regex.MatchResult> tokens = TOKEN.matcher(line).results().toList();
    switch (random.nextInt(tokens.isEmpty() ? 4 : 9)) {
      case 0 -> fields.remove(at);
      case 1 -> Collections.swap(fields, at, random.nextInt(fields.size()));
      case 2 ->
          fields.set(
              at,
              pick("static ", "@Output ", "@Flatten ")
                      .repeat(
                          line.contains("@Flatten")
                                  || line.contains("static")
                                  || line.contains("@Output")
                              ? 0
                              : 1)
                  + line);
      case 3 -> fields.set(at, line.replaceFirst("@\\w+(\\(.*\\))? (?=Tensor)", ""));
      default -> {
        var token = tokens.get(random.nextInt(tokens.size()));
        String text = token.group();
        String other =
            text.matches("t\\d+")
                ? pick("t0", "y", "t" + random.nextInt(last))
                : text.equals("SAME")
                    ? "VALID"
                    : text.matches("\\d+|WIDTH")
                        ? pick("0", "-1", "1", "5", "WIDTH", "WIDTH / 4")
                        : pick("SIGMOID", "LINEAR");
        fields.set(at, line.substring(0, token.start()) + other + line.substring(token.end()));
      }
    }
    return this;
  }

  Case asCase(String packageName) {
    return Case.of(
        """
        %s
        @Mirrored @Sgd(learningRate = 0.05, momentum = 0.5) abstract class Net {
          @Hyper static final int WIDTH = 4;
          %s
          @Replica static Tensor smooth(Tensor t, int times) {
            for (int i = 0; i < times; i++) { t = t.dividedBy(t.square().plus(1).sqrt()); }
            return t;
          }
          @Block abstract static class Gate {
            @Hyper static final int UNITS = 1;
            @Input Tensor in;
            @Dense(units = UNITS) Tensor value;
            @Dense(units = UNITS, activation = SIGMOID) Tensor gate = on(in);
            Tensor out = value.times(gate);
          }
        }
        """
            .formatted(String.join(" ", fields), String.join("\n", fields)),
        packageName);
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
