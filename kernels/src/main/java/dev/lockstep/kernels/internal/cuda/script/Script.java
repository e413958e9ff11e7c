package dev.lockstep.kernels.internal.cuda.script;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.collective.Collective;
import dev.lockstep.kernels.internal.cuda.driver.Blocks;
import dev.lockstep.kernels.internal.cuda.driver.Cubin;
import dev.lockstep.kernels.internal.cuda.driver.Format;
import dev.lockstep.kernels.internal.cuda.driver.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The commands of one pass over {@link #rows} examples, as they are being written. */
final class Script {
  final Station station;
  final int rows;

  /** What lives as long as the graphs do. */
  final Resources resources;

  private final Set<Buffer> narrow;
  private final boolean linked;
  private final List<Command> commands = new ArrayList<>();
  private final Map<Object, Tensor> copies = new HashMap<>();

  Script(Station station, int rows, Set<Buffer> narrow, boolean linked, Resources resources) {
    this.station = station;
    this.rows = rows;
    this.narrow = narrow;
    this.linked = linked;
    this.resources = resources;
  }

  /** Writes every operation, and then allocates the temporary memory that they took. */
  List<Command> write(List<Operation> operations) {
    station.copies.recycle();
    for (Operation operation : operations) {
      station.scratch.recycle();
      operation.body().accept(this);
    }
    station.copies.allocate(station.context);
    station.scratch.allocate(station.context);
    return commands;
  }

  Format narrow() {
    return station.settings.narrow();
  }

  int mostBlocks() {
    return station.settings.blocks();
  }

  /** A narrow tensor takes the first half of its buffer. */
  Tensor tensor(Buffer buffer) {
    Format format = narrow.contains(buffer) ? narrow() : Format.FLOAT32;
    return new Tensor(() -> station.address(buffer), buffer.count(rows), format);
  }

  /** Memory that lasts until the end of this operation. */
  Tensor temporary(long count, Format format) {
    return new Tensor(station.scratch.take(count * format.bytes()), count, format);
  }

  /**
   * Another {@code form} of a tensor, which {@code fill} writes. A weight's is made once in a pass:
   * weights change only after their last use.
   */
  Tensor copyOf(Buffer source, Object form, long count, Format format, Consumer<Tensor> fill) {
    List<Object> key = List.of(source, form, format);
    Tensor copy = copies.get(key);
    if (copy == null) {
      boolean isWeight =
          station.layout().weights().stream().anyMatch(weight -> weight.buffer().equals(source));
      if (isWeight) {
        copy = new Tensor(station.copies.take(count * format.bytes()), count, format);
        copies.put(key, copy);
      } else {
        copy = temporary(count, format);
      }
      fill.accept(copy);
    }
    return copy;
  }

  /** Launches a kernel of {@code operations.cu} that loops over {@code tasks}, if there are any. */
  void forEach(String name, long tasks, Argument... arguments) {
    if (tasks > 0) {
      long blocks = Math.min(Blocks.toCover(tasks, Blocks.THREADS), mostBlocks());
      launch(name, Blocks.line((int) blocks), arguments);
    }
  }

  /** Launches a kernel of {@code operations.cu}. */
  void launch(String name, Blocks blocks, Argument... arguments) {
    launch(station.operations.entry(name), blocks, List.of(arguments));
  }

  void launch(Cubin.Entry kernel, Blocks blocks, List<Argument> arguments) {
    enqueue(
        arguments,
        () ->
            kernel.launch(
                station.compute(), blocks, arguments.stream().map(Argument::words).toList()));
  }

  void convert(Tensor from, Tensor to) {
    forEach("convert", (from.count() + 3) / 4, from, to, Argument.of(from.count()));
  }

  /** Zeroes a float32 tensor. */
  void clear(Tensor tensor) {
    enqueue(List.of(tensor), () -> station.compute().fill(tensor.address(), 0, tensor.count()));
  }

  private void enqueue(List<Argument> arguments, Runnable work) {
    call(arguments, work, () -> true);
  }

  /** A call of cuBLAS. It is also run once on arbitrary data, so it changes no state. */
  void call(List<Tensor> tensors, Runnable work) {
    call(
        tensors,
        work,
        () -> {
          work.run();
          return true;
        });
  }

  /** A call with a {@link Command.Work#warmUp} of its own. */
  void call(List<? extends Argument> arguments, Runnable work, BooleanSupplier warmUp) {
    commands.add(
        new Command.Work(work, warmUp, arguments.stream().mapToLong(Argument::bytes).sum()));
  }

  void allReduce(Collective.Type type, long address, long count) {
    if (linked && count > 0) {
      commands.add(new Command.AllReduce(type, address, count));
    }
  }

  void label(int label) {
    commands.add(new Command.Label(label));
  }

  void join() {
    if (linked) {
      commands.add(new Command.Join());
    }
  }
}
