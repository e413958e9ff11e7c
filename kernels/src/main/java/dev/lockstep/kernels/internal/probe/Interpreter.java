package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Tile;
import dev.lockstep.kernels.internal.outline.Outline.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/** Runs one fused kernel with a lane for each term, so that every value can be inspected. */
final class Interpreter {
  private static final String LITERAL = "LITERAL ";

  /** {@code work} fills the lane with so many values, or sends them where they belong. */
  @SuppressWarnings("ArrayRecordComponent") // A lane is shared on purpose, and never compared.
  private record Line(Term term, Site site, float[] lane, IntConsumer work) {}

  private final ProbingDevice device;
  private final Trail trail;
  private final Tile tile;
  private final Arguments arguments;
  private final List<Line> lines = new ArrayList<>();
  private final List<Runnable> afterwards = new ArrayList<>();

  Interpreter(ProbingDevice device, Tile tile, Arguments arguments) {
    this.device = device;
    this.trail = device.trail;
    this.tile = tile;
    this.arguments = arguments;
  }

  void run(List<Term> terms, long rows, long width) {
    terms.forEach(term -> lines.add(line(term)));
    while (tile.next()) {
      for (Line line : lines) {
        long perRow = line.term().perRow() ? 1 : width;
        int count = (int) (tile.rows() * perRow);
        line.work().accept(count);
        long perExample = rows * perRow / device.rows();
        line.site().inspect(line.lane(), count, tile.firstRow() * perRow, perExample);
      }
    }
    afterwards.forEach(Runnable::run);
  }

  private Line line(Term term) {
    List<Line> operands = term.operands().stream().map(lines::get).toList();
    return switch (term.operation()) {
      case "STORE", "COLUMN_SUM", "TALLY" -> sink(term, operands.get(0));
      case "LOAD", "COLUMNS", "SCALAR", "GATHER" -> read(term, arguments.buffers.remove());
      default -> {
        float[] lane = nextLane();
        Site site = site(term, operands.stream().map(Line::site).toList());
        float[][] inputs = operands.stream().map(Line::lane).toArray(float[][]::new);
        yield new Line(term, site, lane, compute(term.operation(), inputs, lane));
      }
    };
  }

  private Line read(Term term, Buffer source) {
    float[] lane = term.operation().equals("COLUMNS") ? tile.columns(source) : nextLane();
    IntConsumer work =
        switch (term.operation()) {
          case "LOAD" -> count -> tile.load(source, lane);
          case "SCALAR" -> fill(lane, tile.scalar(source));
          case "GATHER" -> {
            long repeat = arguments.sizes.remove();
            long inner = arguments.sizes.remove();
            yield count -> tile.broadcast(source, repeat, inner, lane);
          }
          default -> count -> {};
        };
    return new Line(term, site(term, trail.contentsOf(source)), lane, work);
  }

  private IntConsumer compute(String operation, float[][] inputs, float[] lane) {
    if (operation.startsWith(LITERAL)) {
      return fill(lane, Float.parseFloat(operation.substring(LITERAL.length())));
    }
    return switch (operation) {
      case "NUMBER", "ROWS" -> fill(lane, arguments.numbers.remove());
      case "EXAMPLES" -> fill(lane, device.examples());
      case "LEARNING_RATE" -> fill(lane, device.learningRate());
      case "UPDATES" -> fill(lane, (float) device.updates());
      case "LOSS_SCALE" -> fill(lane, device.lossScale());
      case "INDICES" -> count -> tile.indices(lane);
      case "SPREAD" -> count -> tile.spread(inputs[0], lane);
      case "ROW_SUM" -> count -> tile.rowSums(inputs[0], lane);
      case "ROW_MAX" -> count -> tile.rowMaxima(inputs[0], lane);
      case "UNIFORM", "NORMAL" -> noise(operation.equals("NORMAL"), lane);
      default -> Functions.of(operation, tile.math(), inputs, lane);
    };
  }

  private IntConsumer noise(boolean normal, float[] lane) {
    int stream = arguments.sizes.remove().intValue();
    long perExample = arguments.sizes.remove();
    return normal
        ? count -> tile.normal(stream, perExample, lane)
        : count -> tile.uniform(stream, perExample, lane);
  }

  private Line sink(Term term, Line value) {
    float[] lane = value.lane();
    Site site = site(term, List.of(value.site()));
    if (term.operation().equals("TALLY")) {
      Tile.Sum sum = tile.tally(arguments.tallies.remove());
      trail.tallied(site);
      return new Line(term, site, lane, count -> sum.add(lane, count));
    }
    Buffer target = arguments.buffers.remove();
    afterwards.add(() -> trail.stored(site, target));
    if (term.operation().equals("STORE")) {
      return new Line(term, site, lane, count -> tile.store(lane, target));
    }
    Tile.Sum sum = tile.columnSum(target);
    afterwards.add(() -> device.inspect(site, target));
    return new Line(term, site, lane, count -> sum.add(lane, count));
  }

  private Site site(Term term, List<Site> sources) {
    return trail.add(term.phase(), term.operation(), term.field(), term.batched(), sources);
  }

  private float[] nextLane() {
    return tile.lane(lines.size());
  }

  private static IntConsumer fill(float[] lane, float value) {
    return count -> Arrays.fill(lane, 0, count, value);
  }
}
