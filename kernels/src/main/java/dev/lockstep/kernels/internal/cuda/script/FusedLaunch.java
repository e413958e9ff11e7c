package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Launch;
import dev.lockstep.kernels.Tally;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;
import dev.lockstep.kernels.internal.cuda.driver.Format;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The launch of a fused kernel, and of those that add up its sums. */
final class FusedLaunch implements Launch {
  /** A strip of columns is a warp wide, so that a block's sums cover several rows. */
  private static final int STRIP_LANES = 32;

  private static final int QUAD = 4;

  private final String name;
  private final Split split;
  private final long rows;
  private final long width;
  private final boolean isUpdate;
  private final Consumer<Operation> recorder;
  private final List<Function<Plan, Argument>> arguments = new ArrayList<>();
  private final List<Buffer> reads = new ArrayList<>();
  private final List<Buffer> writes = new ArrayList<>();
  private final List<Buffer> sums = new ArrayList<>();
  private boolean scores;

  /** Where the kernel runs, and the sums whose parts have to be added up after it. */
  private record Plan(Script script, Blocks blocks, List<Reductions.Pair> sums) {}

  FusedLaunch(
      String name,
      Split split,
      long rows,
      long width,
      boolean isUpdate,
      Consumer<Operation> recorder) {
    this.name = name;
    this.split = split;
    this.rows = rows;
    this.width = width;
    this.isUpdate = isUpdate;
    this.recorder = recorder;
  }

  @Override
  public Launch number(float value) {
    return with(plan -> Argument.of(Float.floatToRawIntBits(value)));
  }

  @Override
  public Launch read(Buffer source) {
    reads.add(source);
    return with(plan -> plan.script().tensor(source));
  }

  @Override
  public Launch broadcast(Buffer source, long repeat, long inner) {
    read(source);
    return with(plan -> Argument.of(repeat)).with(plan -> Argument.of(inner));
  }

  @Override
  public Launch noise(int stream, long perExample) {
    return with(plan -> Argument.of(stream)).with(plan -> Argument.of(perExample));
  }

  @Override
  public Launch store(Buffer target) {
    writes.add(target);
    return with(plan -> plan.script().tensor(target));
  }

  @Override
  public Launch sum(Buffer result) {
    writes.add(result);
    sums.add(result);
    return with(plan -> parts(plan, plan.script().tensor(result)));
  }

  @Override
  public Launch tally(Tally tally) {
    scores = true;
    return with(plan -> Argument.of(plan.script().station.ledger().parts(tally.index())));
  }

  private FusedLaunch with(Function<Plan, Argument> argument) {
    arguments.add(argument);
    return this;
  }

  @Override
  public void launch() {
    Operation.Kind kind = scores ? Operation.Kind.SCORE : Operation.Kind.OTHER;
    recorder.accept(new Operation(kind, reads, writes, this::write));
  }

  /** Without rows there is nothing to launch, and every sum is zero. */
  private void write(Script script) {
    if (rows == 0) {
      sums.forEach(sum -> script.clear(script.tensor(sum)));
      return;
    }
    long count = rows * width;
    boolean folded = split == Split.ANYWHERE && sums.stream().allMatch(sum -> sum.elements() == 1);
    long gridRows = folded ? (count + QUAD - 1) / QUAD : rows;
    long gridWidth = folded ? QUAD : width;
    Plan plan =
        new Plan(script, blocks(gridRows, gridWidth, script.mostBlocks()), new ArrayList<>());
    List<Argument> all = new ArrayList<>();
    all.add(
        Argument.of(script.station.ledger().step(), gridRows, gridWidth, count)
            .and(Argument.flag(isUpdate)));
    arguments.forEach(argument -> all.add(argument.apply(plan)));
    script.launch(script.station.fused.entry(name), plan.blocks(), all);
    Reductions.sumParts(script, plan.sums());
  }

  /** A thread may have several cells of a row only in a block that is one row high. */
  private Blocks blocks(long gridRows, long gridWidth, int most) {
    boolean stripsCover = split != Split.ROWS && gridWidth <= (long) most * STRIP_LANES * QUAD;
    int lanes = Blocks.lanesFor(gridWidth, stripsCover ? STRIP_LANES : Blocks.THREADS);
    long strips = Blocks.toCover(gridWidth, (long) lanes * QUAD);
    int across = split == Split.ROWS ? 1 : (int) Math.min(strips, most);
    long down = Math.min(Blocks.toCover(gridRows, Blocks.THREADS / lanes), most / across);
    return new Blocks(across, (int) down, lanes);
  }

  /** The struct {@code Parts} of the kernel's header. */
  private Argument parts(Plan plan, Tensor result) {
    Script script = plan.script();
    boolean isTotal = result.count() == 1;
    long count = (long) plan.blocks().down() * (isTotal ? plan.blocks().across() : 1);
    if (count == 1) {
      return result.and(Argument.flag(isTotal));
    }
    Tensor parts = script.temporary(count * result.count(), Format.FLOAT32);
    plan.sums().add(new Reductions.Pair(parts, result));
    return parts.and(Argument.flag(isTotal));
  }
}
