package dev.lockstep.runtime.internal.data;

import java.util.List;

/**
 * What a trainer asks of a source.
 *
 * @param fields the fields to fill, without the labels when it predicts
 * @param known what is already settled: by the training data, or by the user
 */
public record Request(List<Field> fields, DataOptions options, Schema known, Progress progress) {
  public Request {
    fields = List.copyOf(fields);
  }

  public List<Field> inputs() {
    return fields.stream().filter(field -> !field.isLabel()).toList();
  }

  public List<Field> labels() {
    return fields.stream().filter(Field::isLabel).toList();
  }
}
