package dev.lockstep.processor.internal.pretrained;

import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.lowering.Lowering;
import dev.lockstep.processor.internal.model.Model;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The values that a file's names stand for so far, and the weights that have been made of them. */
final class Scope {
  private static final int LONGEST_NAME = 120;

  final OnnxFile file;

  /** Those that the result needs. */
  final List<Operation> operations;

  final StoredArrays arrays;
  final Graph graph;

  private final Lowering lowering;
  private final Map<String, Value> values = new HashMap<>();
  private final Set<String> weights = new HashSet<>();
  private boolean channelsFirst;

  Scope(OnnxFile file, List<Operation> operations, StoredArrays arrays, Lowering lowering) {
    this.file = file;
    this.operations = operations;
    this.arrays = arrays;
    this.lowering = lowering;
    this.graph = lowering.graph();
  }

  void enter(String name, Flow input) {
    channelsFirst = input.channels() == 1;
    define(name, input);
  }

  /** Whether the file's input has its channels first. */
  boolean isChannelsFirst() {
    return channelsFirst;
  }

  void define(String name, Value value) {
    values.put(name, value);
  }

  Value named(String name) {
    Proto initializer = file.initializers.get(name);
    Value value = initializer == null ? values.get(name) : arrays.decode(initializer);
    if (value == null) {
      throw file.producer(name).filter(each -> each.outputs().indexOf(name) > 0).isPresent()
          ? Flaw.unsupported("a node's second result as its input")
          : Flaw.damaged("nothing gives the tensor \"" + name + "\"");
    }
    return value;
  }

  Value value(Operation operation, int input) {
    Flaw.requireSound(operation.hasInput(input), "an input is missing");
    return named(operation.inputs().get(input));
  }

  Flow flow(Operation operation, int input) {
    if (value(operation, input) instanceof Flow flow) {
      return flow;
    }
    throw Flaw.unsupported("a constant as input " + (input + 1));
  }

  Array array(Operation operation, int input) {
    if (value(operation, input) instanceof Array array) {
      return array;
    }
    throw Flaw.unsupported("a computed tensor as input " + (input + 1));
  }

  List<Integer> axes(Operation operation) {
    return integers(operation, 1, "axes", List.of());
  }

  /** Integers that older operator sets give as an attribute, and newer ones as an input. */
  List<Integer> integers(Operation operation, int input, String attribute, List<Integer> absent) {
    return operation.hasInput(input)
        ? array(operation, input).integers()
        : operation.integers(attribute, absent);
  }

  /** Like {@link #integers}, for one real number. */
  double real(Operation operation, int input, String attribute, double absent) {
    return operation.hasInput(input)
        ? array(operation, input).only()
        : operation.real(attribute, absent);
  }

  /** A weight that starts with these values, and is named after the operation's input. */
  Node weight(Operation operation, int input, Array start, boolean learns) {
    String given = operation.inputs().get(input);
    Flaw.requireSound(start.count() > 0, given + " is empty");
    Flaw.requireSound(
        IntStream.range(0, start.count())
            .mapToDouble(array(operation, input)::get)
            .allMatch(Double::isFinite),
        given + " holds a number that is not finite");
    List<Size> axes = sizes(start.shape());
    Model.Initializer initializer =
        new Model.Initializer(new Model.Stored(start.count(), start.element()));
    return learns
        ? lowering.weight(unique(given), axes, initializer)
        : lowering.statistic(unique(given), axes, initializer);
  }

  /** An operation's input as one number for each channel. */
  Node perChannel(Operation operation, int input, Size channels, boolean learns) {
    Array array = array(operation, input);
    requireEqual(operation, Size.of(array.count()), channels, "channels");
    return weight(operation, input, array.reshaped(List.of(array.count())), learns);
  }

  void requireEqual(Operation operation, Size needed, Size given, String what) {
    lowering
        .requirements()
        .requireEqual(needed, given, Message.ONNX_SIZE, details(operation, needed, what, given));
  }

  void requireAtLeast(Operation operation, Size needed, Size given, String what) {
    lowering
        .requirements()
        .requireAtMost(needed, given, Message.ONNX_SIZE, details(operation, needed, what, given));
  }

  Node number(double value) {
    return graph.constant(Quantity.of(value));
  }

  static List<Size> sizes(List<Integer> lengths) {
    return lengths.stream().map(length -> Size.of(length)).toList();
  }

  private Object[] details(Operation operation, Size needed, String what, Size given) {
    return new Object[] {Importer.shown(operation.name()), lowering.subject(), needed, what, given};
  }

  /** Exporters store equal tensors once, but each use has to learn apart. */
  private String unique(String given) {
    String plain = given.replaceAll("[^\\w.]+", "_");
    String stem = plain.substring(Math.max(0, plain.length() - LONGEST_NAME));
    String name = stem;
    for (int use = 2; !weights.add(name); use++) {
      name = stem + "_" + use;
    }
    return name;
  }
}
