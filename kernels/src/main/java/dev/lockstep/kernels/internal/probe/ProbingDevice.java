package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.Gpu;
import dev.lockstep.kernels.Launch;
import dev.lockstep.kernels.Tile;
import dev.lockstep.kernels.internal.outline.Outline;
import dev.lockstep.kernels.internal.outline.Relay;
import java.util.ArrayList;
import java.util.List;

/**
 * One CPU thread's part of a step, with every value inspected and no update. It poses as a GPU to
 * be handed the fused kernels, which it runs a term at a time.
 */
final class ProbingDevice extends Relay implements Gpu {
  final Trail trail = new Trail();

  private final Outline outline;
  private final List<Buffer> gradients = new ArrayList<>();
  private int call = -1;

  ProbingDevice(Device cpu, Outline outline) {
    super(cpu);
    this.outline = outline;
  }

  @Override
  protected void starting() {
    call++;
  }

  @Override
  public Launch kernel(String name, Launch.Split split, long rows, long width) {
    starting();
    List<Outline.Term> terms = outline.calls().get(call).terms();
    return new Arguments(
        arguments -> {
          Tile tile = device.tile(rows, width);
          new Interpreter(this, tile, arguments).run(terms, rows, width);
        });
  }

  @Override
  protected void computed(Buffer first, Buffer second, Buffer result) {
    inspect(site(trail.contentsOf(first, second), result), result);
  }

  /** The rest of {@code whole} may not be written yet, so only the parts are looked at. */
  @Override
  public void insert(long column, long width, Buffer part, Buffer whole) {
    starting();
    device.insert(column, width, part, whole);
    List<Site> parts = column == 0 ? trail.contentsOf(part) : trail.contentsOf(whole, part);
    parts.forEach(site(parts, whole)::include);
  }

  private Site site(List<Site> sources, Buffer result) {
    Outline.Call current = outline.calls().get(call);
    String field = current.fields().get(0);
    Site site = trail.add(current.phase(), current.operation(), field, result.batched(), sources);
    trail.stored(site, result);
    return site;
  }

  void inspect(Site site, Buffer buffer) {
    Tile tile = device.tile(buffer.count(rows()), 1);
    float[] lane = tile.lane(0);
    while (tile.next()) {
      tile.load(buffer, lane);
      site.inspect(lane, tile.size(), tile.firstRow(), buffer.elements());
    }
  }

  /** There is one replica, so there is nothing to sum. */
  @Override
  public void exchange(Buffer gradient) {
    gradients.add(gradient);
  }

  @Override
  public boolean isFinite(Buffer all) {
    gradients.forEach(trail::completed);
    // The device reaches its own verdict, which its caller expects; the update is left out anyway.
    boolean unused = device.isFinite(all);
    return false;
  }
}
