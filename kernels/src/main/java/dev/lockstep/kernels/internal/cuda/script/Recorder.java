package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Gpu;
import dev.lockstep.kernels.Histogram;
import dev.lockstep.kernels.Launch;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.Step;
import dev.lockstep.kernels.Tile;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.cuda.libraries.Direction;
import dev.lockstep.kernels.internal.cuda.script.Operation.Kind;
import dev.lockstep.kernels.internal.replicas.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The GPU as a step sees it. It runs nothing, and only notes each operation. */
final class Recorder implements Gpu {
  private final int rows;
  private final boolean scalesLoss;
  private final List<Operation> operations = new ArrayList<>();
  private final Exchange exchange = new Exchange();
  private final Statistics statistics = new Statistics();

  /** How many operations there were when the gradients were last inspected. */
  private int inspected = -1;

  private boolean judged;

  Recorder(int rows, boolean scalesLoss) {
    this.rows = rows;
    this.scalesLoss = scalesLoss;
  }

  static List<Operation> of(Station station, Pass pass, int rows) {
    return new Recorder(rows, station.ledger().scales())
        .record(station.settings.plan().step(), pass);
  }

  List<Operation> record(Step step, Pass pass) {
    switch (pass) {
      case TRAIN -> step.train(this);
      case PROFILE -> {
        step.train(this);
        labelEach();
      }
      case EVALUATE -> {
        step.evaluate(this);
        note(exchange::post);
      }
      case PREDICT -> step.predict(this);
    }
    return operations;
  }

  private void labelEach() {
    List<Operation> plain = List.copyOf(operations);
    operations.clear();
    int calls = 0;
    for (Operation operation : plain) {
      int label = operation.isOutlined() ? calls++ : Timeline.VERDICT;
      note(script -> script.label(label));
      operations.add(operation);
    }
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public Launch kernel(String name, Launch.Split split, long allRows, long width) {
    return new FusedLaunch(name, split, allRows, width, judged, operations::add);
  }

  @Override
  public Tile tile(long allRows, long width) {
    throw new UnsupportedOperationException("a GPU launches its kernels");
  }

  @Override
  public void multiply(Product product, Buffer input, Buffer kernel, Buffer output) {
    multiply(Direction.FORWARD, product, input, kernel, output);
  }

  private void multiply(Direction direction, Product product, Buffer a, Buffer b, Buffer result) {
    product(
        a, b, result, script -> new Products(script, product).multiply(direction, a, b, result));
  }

  @Override
  public void multiplyToInput(
      Product product, Buffer outputGradient, Buffer kernel, Buffer gradient) {
    multiply(Direction.TO_INPUT, product, outputGradient, kernel, gradient);
  }

  @Override
  public void multiplyToKernel(
      Product product, Buffer input, Buffer outputGradient, Buffer gradient) {
    multiply(Direction.TO_KERNEL, product, input, outputGradient, gradient);
  }

  @Override
  public void convolve(Window window, Buffer input, Buffer kernel, Buffer output) {
    product(input, kernel, output, convolution(Direction.FORWARD, window, input, kernel, output));
  }

  @Override
  public void convolveToInput(
      Window window, Buffer outputGradient, Buffer kernel, Buffer gradient) {
    var body = convolution(Direction.TO_INPUT, window, gradient, kernel, outputGradient);
    product(outputGradient, kernel, gradient, body);
  }

  @Override
  public void convolveToKernel(
      Window window, Buffer input, Buffer outputGradient, Buffer gradient) {
    var body = convolution(Direction.TO_KERNEL, window, input, gradient, outputGradient);
    product(input, outputGradient, gradient, body);
  }

  private static Consumer<Script> convolution(
      Direction direction, Window window, Buffer input, Buffer kernel, Buffer output) {
    return script -> new Convolutions(script, window).convolve(direction, input, kernel, output);
  }

  @Override
  public void maxPool(Window window, Buffer input, Buffer output) {
    note(input, output, script -> new Pools(script, window).max(input, output, Tensor.NONE));
  }

  @Override
  public void maxPool(Window window, Buffer input, Buffer output, Buffer winners) {
    note(
        input,
        output,
        script -> new Pools(script, window).max(input, output, script.tensor(winners)));
  }

  @Override
  public void maxPoolToInput(
      Window window, Buffer outputGradient, Buffer winners, Buffer gradient) {
    note(
        outputGradient,
        gradient,
        script -> new Pools(script, window).maxToInput(outputGradient, winners, gradient));
  }

  @Override
  public void averagePool(Window window, Buffer input, Buffer output) {
    note(input, output, script -> new Pools(script, window).average(input, output));
  }

  @Override
  public void averagePoolToInput(Window window, Buffer outputGradient, Buffer gradient) {
    note(
        outputGradient,
        gradient,
        script -> new Pools(script, window).averageToInput(outputGradient, gradient));
  }

  @Override
  public void sum(long repeat, long inner, Buffer input, Buffer output) {
    reduce(Reductions.SUM, repeat, inner, input, output);
  }

  @Override
  public void max(long repeat, long inner, Buffer input, Buffer output) {
    reduce(Reductions.MAX, repeat, inner, input, output);
  }

  private void reduce(String kernel, long repeat, long inner, Buffer input, Buffer output) {
    note(
        input,
        output,
        script ->
            new Reductions(script, kernel, inner)
                .reduce(repeat, script.tensor(input), script.tensor(output)));
  }

  @Override
  public void insert(long column, long width, Buffer part, Buffer whole) {
    note(part, whole, script -> new Columns(column, width, part, whole).insert(script));
  }

  @Override
  public void extract(long column, long width, Buffer whole, Buffer part) {
    note(whole, part, script -> new Columns(column, width, part, whole).extract(script));
  }

  @Override
  public void gather(long width, Buffer indices, Buffer table, Buffer output) {
    note(
        indices,
        table,
        output,
        script -> new Lookups(script).gather(width, indices, table, output));
  }

  @Override
  public void gatherToKernel(long width, Buffer indices, Buffer outputGradient, Buffer gradient) {
    note(
        indices,
        outputGradient,
        gradient,
        script -> new Lookups(script).scatter(width, indices, outputGradient, gradient));
  }

  @Override
  public void warp(long height, long width, Buffer images, Buffer motions, Buffer output) {
    note(
        images,
        motions,
        output,
        script -> new Warps(script, height, width, motions).forward(images, output));
  }

  @Override
  public void warpToInput(
      long height, long width, Buffer outputGradient, Buffer motions, Buffer gradient) {
    note(
        outputGradient,
        motions,
        gradient,
        script -> new Warps(script, height, width, motions).toInput(outputGradient, gradient));
  }

  @Override
  public void count(Histogram histogram, Buffer values) {
    operations.add(
        new Operation(
            Kind.SCORE,
            List.of(values),
            List.of(),
            script -> new Lookups(script).count(histogram, values)));
  }

  @Override
  public void allReduce(Buffer input, Buffer output) {
    note(input, output, statistics.allReduce(input, output, operations));
  }

  @Override
  public void exchange(Buffer gradient) {
    note(script -> exchange.add(script, gradient));
  }

  /** The loss scale is undone here, before any penalty is added or any gradient clipped. */
  @Override
  public void awaitExchange() {
    note(exchange::finish);
    if (scalesLoss) {
      note(script -> Exchange.inspect(script, true));
      inspected = operations.size();
    }
  }

  @Override
  public boolean isFinite(Buffer gradients) {
    if (inspected != operations.size()) {
      note(script -> Exchange.inspect(script, false));
    }
    note(Exchange::judge);
    judged = true;
    return true;
  }

  @Override
  public int examples() {
    return (int) inDeviceMemory();
  }

  @Override
  public float learningRate() {
    return inDeviceMemory();
  }

  @Override
  public long updates() {
    return (long) inDeviceMemory();
  }

  @Override
  public float lossScale() {
    return inDeviceMemory();
  }

  /** Stands for a value that a step computes for the CPU's kernels, and that no launch is given. */
  private static float inDeviceMemory() {
    return Float.NaN;
  }

  private void product(Buffer a, Buffer b, Buffer result, Consumer<Script> body) {
    operations.add(new Operation(Kind.PRODUCT, List.of(a, b), List.of(result), body));
  }

  private void note(Buffer input, Buffer output, Consumer<Script> body) {
    operations.add(new Operation(Kind.OTHER, List.of(input), List.of(output), body));
  }

  private void note(Buffer a, Buffer b, Buffer output, Consumer<Script> body) {
    operations.add(new Operation(Kind.OTHER, List.of(a, b), List.of(output), body));
  }

  private void note(Consumer<Script> body) {
    operations.add(new Operation(Kind.OTHER, List.of(), List.of(), body));
  }
}
