package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.LaneMath;
import dev.lockstep.kernels.Tally;
import dev.lockstep.kernels.Tile;
import dev.lockstep.kernels.internal.memory.Arena;
import java.util.Arrays;

/** Walks one thread's rows of a fused kernel. It is reused, with its lanes, by every kernel. */
final class CpuTile implements Tile {
  /** The floats in a tile, unless one row is longer: enough to repay entering a loop. */
  private static final int TILE = 2048;

  /** A shorter piece would spend too long on folding its sums, or on changing caches. */
  private static final int SHORTEST_PIECE = 16 * TILE;

  private static final int FEWEST_ROWS = 8;

  private final Worker worker;
  private final Arena arena;
  private final Noise noise;
  private final LaneMath math = new LaneMath();
  private final Rows byRow = new Rows();
  private final Lanes lanes = new Lanes();
  private final Lanes constants = new Lanes();

  private long count;
  private int width;
  private int rowsPerTile;
  private long rowsBefore;
  private long row;
  private long endRow;
  private int rows;
  private int constantsUsed;
  private boolean isUpdate;

  CpuTile(Worker worker) {
    this.worker = worker;
    this.arena = worker.arena;
    this.noise = new Noise(worker);
  }

  Tile start(long allRows, long rowWidth) {
    count = allRows * rowWidth;
    width = Math.toIntExact(rowWidth);
    constantsUsed = 0;
    isUpdate = false;
    return take(0, allRows);
  }

  @Override
  public Tile asUpdate() {
    if (worker.mirrors.length > 1) {
      // The update reaches into every arena, where a replica may still be decaying its weights.
      worker.job.everyone.await();
    }
    isUpdate = true;
    long allRows = count / width;
    return take(worker.replica.start(allRows), worker.replica.length(allRows));
  }

  /** Takes part in some rows with the team. */
  private Tile take(long first, long length) {
    int unit = Math.max(1, Worker.CACHE_LINE / width);
    worker.pieces.cut(length, unit, Math.max(FEWEST_ROWS, SHORTEST_PIECE / width));
    rowsPerTile = (int) Math.max(1, Math.min(TILE / width, length / worker.team.length + unit));
    rowsBefore = first;
    rows = 0;
    return this;
  }

  private int capacity() {
    return rowsPerTile * width;
  }

  @Override
  public float[] lane(int index) {
    return lanes.get(index, capacity());
  }

  /** A lane for work between kernels. */
  float[] scratch(int index, int length) {
    return lanes.get(index, length);
  }

  @Override
  public float[] filled(float value) {
    float[] lane = constants.get(constantsUsed++, capacity());
    Arrays.fill(lane, 0, capacity(), value);
    return lane;
  }

  @Override
  public float[] columns(Buffer source) {
    float[] lane = constants.get(constantsUsed++, capacity());
    arena.read(source.offset(), lane, 0, width);
    for (int filled = width; filled < capacity(); filled *= 2) {
      System.arraycopy(lane, 0, lane, filled, Math.min(filled, capacity() - filled));
    }
    return lane;
  }

  @Override
  public float scalar(Buffer buffer) {
    return arena.getFloat(buffer.offset());
  }

  @Override
  public Sum columnSum(Buffer result) {
    return worker.sums.columns(result, capacity());
  }

  @Override
  public Sum tally(Tally tally) {
    return worker.sums.tally(tally, capacity());
  }

  @Override
  public boolean next() {
    row += rows;
    if ((rows == 0 || row == endRow) && !nextPiece()) {
      worker.sums.endKernel(lanes);
      return false;
    }
    rows = (int) Math.min(rowsPerTile, endRow - row);
    return true;
  }

  private boolean nextPiece() {
    if (rows > 0) {
      worker.sums.endPiece();
    }
    if (!worker.pieces.next()) {
      return false;
    }
    row = rowsBefore + worker.pieces.start();
    endRow = row + worker.pieces.length();
    return true;
  }

  @Override
  public LaneMath math() {
    return math;
  }

  @Override
  public int size() {
    return rows * width;
  }

  @Override
  public long firstRow() {
    return row;
  }

  @Override
  public int rows() {
    return rows;
  }

  /** How many values a tensor of this kernel has for each row. */
  private int perRow(Buffer buffer) {
    return buffer.count(worker.rows()) == count ? width : 1;
  }

  @Override
  public void load(Buffer source, float[] lane) {
    int step = perRow(source);
    home(source).read(source.offset() + row * step, lane, 0, rows * step);
  }

  @Override
  public void store(float[] lane, Buffer target) {
    int step = perRow(target);
    long at = target.offset() + row * step;
    if (isUpdate && target.equals(worker.layout.flatWeights())) {
      for (Arena mirror : worker.mirrors) {
        mirror.write(at, lane, 0, rows * step);
      }
    } else {
      home(target).write(at, lane, 0, rows * step);
    }
  }

  private Arena home(Buffer buffer) {
    return isUpdate && !buffer.equals(worker.layout.flatGradients()) ? worker.mirrors[0] : arena;
  }

  @Override
  public void broadcast(Buffer source, long repeat, long inner, float[] lane) {
    // Each run of elements is one value, or else one copy of the inner axis.
    long length = inner == 1 ? repeat : inner;
    long copies = inner == 1 ? 1 : repeat;
    long run = row * width / length;
    long into = row * width % length;
    long from = source.offset() + run / copies * inner;
    long copy = run % copies;
    for (int done = 0; done < size(); into = 0) {
      int n = (int) Math.min(size() - done, length - into);
      if (inner == 1) {
        Arrays.fill(lane, done, done + n, arena.getFloat(from));
      } else {
        arena.read(from + into, lane, done, n);
      }
      done += n;
      if (++copy == copies) {
        copy = 0;
        from += inner;
      }
    }
  }

  @Override
  public void spread(float[] perRow, float[] lane) {
    byRow.spread(perRow, lane, rows, width);
  }

  @Override
  public void rowSums(float[] lane, float[] perRow) {
    byRow.sums(lane, perRow, rows, width);
  }

  @Override
  public void rowMaxima(float[] lane, float[] perRow) {
    byRow.maxima(lane, perRow, rows, width);
  }

  @Override
  public void indices(float[] lane) {
    for (int i = 0; i < size(); i++) {
      lane[i] = (float) (row * width + i);
    }
  }

  @Override
  public void uniform(int stream, long perExample, float[] lane) {
    noise.uniform(stream, perExample, row * width, lane, size());
  }

  @Override
  public void normal(int stream, long perExample, float[] lane) {
    noise.normal(stream, perExample, row * width, lane, size());
  }
}
