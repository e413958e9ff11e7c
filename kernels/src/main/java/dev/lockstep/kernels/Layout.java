package dev.lockstep.kernels;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * The tensors of one replica. A generated replica declares them here; they then get their places in
 * the arena. Trainable weights, their gradients and each of the optimizer's slots are flat runs of
 * the same shape, with zeros in the gaps, so that one pass updates them all.
 */
public final class Layout {
  /** Tensors start on multiples of 256 bytes, which suits cache lines and tensor cores alike. */
  static final int ALIGNMENT = 64;

  /** A tensor of the weights file. */
  public record Weight(Buffer buffer, Initializer initializer, boolean trainable) {}

  /** A logged value. */
  public record Score(String name, ToDoubleFunction<double[]> formula) {
    /** The value, given the total of every tally. */
    public double of(double[] totals) {
      return formula.applyAsDouble(totals);
    }
  }

  /** A row of the summary, and the paths of the fields that it is computed from. */
  public record Field(String path, String kind, Buffer shape, List<String> sources) {}

  /** A layout whose tensors have their places, and the step that uses them. */
  public record Plan(Layout layout, Step step) {}

  private final int rows;
  private final List<Buffer> ports = new ArrayList<>();
  private final List<Buffer> labels = new ArrayList<>();
  private final List<Buffer> outputs = new ArrayList<>();
  private final List<Weight> weights = new ArrayList<>();
  private final Map<Buffer, Buffer> gradients = new LinkedHashMap<>();
  private final List<Buffer> slots = new ArrayList<>();
  private final Buffer flatWeights = new Buffer("weights", false);
  private final Buffer flatGradients = new Buffer("gradients", false);
  private final List<Score> scores = new ArrayList<>();
  private final List<Field> fields = new ArrayList<>();
  private final Map<String, Double> quantities = new LinkedHashMap<>();
  private final Scratch scratch = new Scratch();
  private int tallies;
  private long size;

  private Layout(int rows) {
    this.rows = rows;
  }

  /**
   * Lays out a model for replicas that hold up to {@code rows} examples each. It allocates nothing
   * native.
   *
   * @throws SizeException if the model cannot be built with these values
   */
  public static Plan plan(Step.Factory factory, Values values, int rows) {
    Layout layout = new Layout(rows);
    try {
      Step step = factory.create(layout, values);
      layout.assignOffsets();
      return new Plan(layout, step);
    } catch (ArithmeticException e) {
      throw new SizeException("the model's sizes cannot be computed: " + e.getMessage());
    }
  }

  /** Fails with {@code message}, in which each {@code {}} stands for an argument. */
  public void require(boolean holds, String message, Object... arguments) {
    if (!holds) {
      String[] parts = message.split("\\{}", arguments.length + 1);
      StringBuilder text = new StringBuilder(parts[0]);
      for (int i = 1; i < parts.length; i++) {
        text.append(arguments[i - 1]).append(parts[i]);
      }
      throw new SizeException(text.toString());
    }
  }

  /** Declares an input. */
  public Buffer input(String name, long... shape) {
    return added(ports, new Buffer(name, true, shape));
  }

  /** Declares a label, which {@link Step#predict} does not read. */
  public Buffer label(String name, long... shape) {
    return added(labels, input(name, shape));
  }

  /** Declares a tensor that {@link Step#predict} leaves behind. */
  public void output(String name, Buffer value, long... shape) {
    scratch.alias(added(outputs, new Buffer(name, true, shape)), value);
  }

  /** Declares a tensor of the weights file. */
  public Buffer weight(String name, boolean trainable, Initializer initializer, long... shape) {
    return added(weights, new Weight(new Buffer(name, false, shape), initializer, trainable))
        .buffer();
  }

  /** Declares a weight's gradient, in the order in which the backward pass completes them. */
  public Buffer gradient(Buffer weight) {
    Buffer gradient = new Buffer(weight.name(), false, weight.elements());
    gradients.put(weight, gradient);
    return gradient;
  }

  /** Declares optimizer state, which starts at zero and is shaped like {@link #flatWeights}. */
  public Buffer slot(String name) {
    return added(slots, new Buffer(name, false));
  }

  /** Declares a value for each example, needed from operation {@code first} to {@code last}. */
  public Buffer perExample(long elements, int first, int last) {
    return scratch.add(new Buffer("", true, elements), first, last);
  }

  /** Declares a value for the whole batch, needed from operation {@code first} to {@code last}. */
  public Buffer shared(long elements, int first, int last) {
    return scratch.add(new Buffer("", false, elements), first, last);
  }

  /** Declares a sum over examples. */
  public Tally tally() {
    return new Tally(tallies++);
  }

  /** Declares a run of tallies that count. */
  public Histogram histogram(long bins) {
    Histogram histogram = new Histogram(tallies, Math.toIntExact(bins));
    tallies = Math.addExact(tallies, histogram.bins());
    return histogram;
  }

  /** Declares a logged ratio, which is 0 for a denominator of 0. The first is the total loss. */
  public void score(String name, Tally numerator, Tally denominator) {
    int below = denominator.index();
    score(name, totals -> totals[below] == 0 ? 0 : totals[numerator.index()] / totals[below]);
  }

  /** Declares a logged value that follows from the totals of the tallies. */
  public void score(String name, ToDoubleFunction<double[]> formula) {
    scores.add(new Score(name, formula));
  }

  /** Declares a row of the summary, which reads the one before it. */
  public Layout field(String path, String kind, long... shape) {
    List<String> above = fields.isEmpty() ? List.of() : List.of(fields.get(fields.size() - 1).path);
    fields.add(new Field(path, kind, new Buffer(path, true, shape), above));
    return this;
  }

  /** Says that the field just declared reads these instead, or none. */
  public void reads(String... sources) {
    Field last = fields.remove(fields.size() - 1);
    fields.add(new Field(last.path, last.kind, last.shape, List.of(sources)));
  }

  /** Declares the value of an expression in the graph that {@code export} writes. */
  public void quantity(String expression, double value) {
    quantities.put(expression, value);
  }

  /** The values of the exported graph's expressions. */
  public Map<String, Double> quantities() {
    return Collections.unmodifiableMap(quantities);
  }

  /** Every weight that has a gradient, as one tensor. */
  public Buffer flatWeights() {
    return flatWeights;
  }

  /** Every gradient, as one tensor. */
  public Buffer flatGradients() {
    return flatGradients;
  }

  /** The most examples that a replica holds. */
  public int rows() {
    return rows;
  }

  /** The inputs and labels, in the order of the source. */
  public List<Buffer> ports() {
    return Collections.unmodifiableList(ports);
  }

  /** Whether a port is a label. */
  public boolean isLabel(Buffer port) {
    return labels.contains(port);
  }

  /** What {@link Step#predict} computes. */
  public List<Buffer> outputs() {
    return Collections.unmodifiableList(outputs);
  }

  /** The tensors of the weights file, in the order of the source. */
  public List<Weight> weights() {
    return Collections.unmodifiableList(weights);
  }

  /** The gradients, each named after its weight, in the order of their exchange. */
  public List<Buffer> gradients() {
    return List.copyOf(gradients.values());
  }

  /** The optimizer's state. */
  public List<Buffer> slots() {
    return Collections.unmodifiableList(slots);
  }

  /** The total loss, each loss if there are several, and the metrics. */
  public List<Score> scores() {
    return Collections.unmodifiableList(scores);
  }

  /** The user's tensor fields, in the order of the source. */
  public List<Field> fields() {
    return Collections.unmodifiableList(fields);
  }

  /** How many tallies there are. */
  public int tallies() {
    return tallies;
  }

  /** The size of one replica's arena. */
  public long bytes() {
    return Math.multiplyExact(size, Float.BYTES);
  }

  static long aligned(long floats) {
    return Math.addExact(floats, ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }

  private void assignOffsets() {
    gradients.keySet().forEach(this::append);
    flatWeights.cover(0, size);
    long length = flatWeights.elements();
    flatGradients.cover(size, length);
    gradients.values().forEach(this::append);
    for (Buffer slot : slots) {
      slot.cover(size, length);
      append(slot);
    }
    weights.stream()
        .map(Weight::buffer)
        .filter(weight -> !gradients.containsKey(weight))
        .forEach(this::append);
    ports.forEach(this::append);
    size = scratch.place(size, rows);
    long unused = bytes();
  }

  private void append(Buffer buffer) {
    buffer.place(size);
    size = Math.addExact(size, aligned(buffer.count(rows)));
  }

  private static <T> T added(List<T> list, T element) {
    list.add(element);
    return element;
  }
}
