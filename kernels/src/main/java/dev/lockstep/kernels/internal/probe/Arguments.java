package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Launch;
import dev.lockstep.kernels.Tally;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** What a fused kernel is given, to be taken again in the same order. */
final class Arguments implements Launch {
  final Queue<Float> numbers = new ArrayDeque<>();
  final Queue<Long> sizes = new ArrayDeque<>();
  final Queue<Buffer> buffers = new ArrayDeque<>();
  final Queue<Tally> tallies = new ArrayDeque<>();

  private final Consumer<Arguments> kernel;

  Arguments(Consumer<Arguments> kernel) {
    this.kernel = kernel;
  }

  @Override
  public Launch number(float value) {
    numbers.add(value);
    return this;
  }

  @Override
  public Launch read(Buffer source) {
    buffers.add(source);
    return this;
  }

  @Override
  public Launch broadcast(Buffer source, long repeat, long inner) {
    sizes.add(repeat);
    sizes.add(inner);
    return read(source);
  }

  @Override
  public Launch noise(int stream, long perExample) {
    sizes.add((long) stream);
    sizes.add(perExample);
    return this;
  }

  @Override
  public Launch store(Buffer target) {
    return read(target);
  }

  @Override
  public Launch sum(Buffer result) {
    return read(result);
  }

  @Override
  public Launch tally(Tally tally) {
    tallies.add(tally);
    return this;
  }

  @Override
  public void launch() {
    kernel.accept(this);
  }
}
