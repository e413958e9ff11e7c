package dev.lockstep.runtime.internal.export;

import java.util.List;
import java.util.function.IntToDoubleFunction;

/** ONNX's messages. The numbers are those of the fields in the standard's {@code onnx.proto}. */
public final class Onnx {
  public static final int GRAPH_NODE = 1;
  public static final int GRAPH_NAME = 2;
  public static final int GRAPH_INITIALIZER = 5;
  public static final int GRAPH_INPUT = 11;
  public static final int GRAPH_OUTPUT = 12;
  public static final int NODE_ATTRIBUTE = 5;
  public static final int MODEL_METADATA = 14;

  private static final int FORMAT = 8;
  private static final int FLOAT = 1;
  private static final int INT64 = 7;
  private static final int INTEGER_ATTRIBUTE = 2;
  private static final int INTEGERS_ATTRIBUTE = 7;

  private Onnx() {}

  public static Proto model(int operatorSet, Proto graph) {
    return new Proto()
        .number(/* ir_version */ 1, FORMAT)
        .text(/* producer_name */ 2, "Lockstep")
        .message(/* graph */ 7, graph)
        .message(/* opset_import */ 8, new Proto().number(/* version */ 2, operatorSet));
  }

  public static Proto entry(String key, String value) {
    return new Proto().text(1, key).text(2, value);
  }

  /** An input or an output, with an axis named {@code batch} before those given. */
  public static Proto port(String name, List<? extends Number> axes) {
    Proto shape = new Proto().message(/* dim */ 1, new Proto().text(/* dim_param */ 2, "batch"));
    axes.forEach(axis -> shape.message(1, new Proto().number(/* dim_value */ 1, axis.longValue())));
    Proto tensor = new Proto().number(/* elem_type */ 1, FLOAT).message(/* shape */ 2, shape);
    return new Proto().text(1, name).message(/* type */ 2, new Proto().message(1, tensor));
  }

  /** A node that is named like its result. */
  public static Proto node(String operator, List<String> inputs, String output) {
    Proto node = new Proto();
    inputs.forEach(input -> node.text(1, input));
    return node.text(2, output).text(/* name */ 3, output).text(/* op_type */ 4, operator);
  }

  public static Proto attribute(String name, long value) {
    return new Proto().text(1, name).number(/* i */ 3, value).number(20, INTEGER_ATTRIBUTE);
  }

  public static Proto attribute(String name, List<? extends Number> values) {
    return new Proto().text(1, name).numbers(/* ints */ 8, values).number(20, INTEGERS_ATTRIBUTE);
  }

  public static Proto floats(
      String name, List<? extends Number> shape, IntToDoubleFunction element) {
    int count = shape.stream().mapToInt(Number::intValue).reduce(1, Math::multiplyExact);
    return tensor(name, shape, FLOAT).floats(/* raw_data */ 9, count, element);
  }

  public static Proto integers(String name, List<? extends Number> values) {
    return tensor(name, List.of(values.size()), INT64).numbers(/* int64_data */ 7, values);
  }

  private static Proto tensor(String name, List<? extends Number> shape, int type) {
    return new Proto().numbers(/* dims */ 1, shape).number(2, type).text(/* name */ 8, name);
  }
}
