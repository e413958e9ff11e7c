package dev.lockstep.processor.internal.elaboration;

import dev.lockstep.processor.internal.description.Description;
import dev.lockstep.processor.internal.description.Field;
import dev.lockstep.processor.internal.description.Library;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The model, or one use of a block, with the values of its fields so far. */
final class Instance {
  final Description description;
  final @Nullable Instance parent;
  final Field.@Nullable Use use;
  final Map<String, Value> values = new HashMap<>();

  /** The paths of the fields that are its results, and their values. */
  final Map<String, Value> outputs = new LinkedHashMap<>();

  private final String prefix;
  private final Map<String, Instance> children = new HashMap<>();

  Instance(
      Description description, String prefix, @Nullable Instance parent, Field.@Nullable Use use) {
    this.description = description;
    this.prefix = prefix;
    this.parent = parent;
    this.use = use;
  }

  String path(String member) {
    return prefix + member;
  }

  boolean owns(String path) {
    return path.startsWith(prefix);
  }

  /** The use of a block at one of the fields, which need not have been run yet. */
  Instance child(String field, Field.Use form, Library library) {
    return children.computeIfAbsent(
        field, name -> new Instance(library.describe(form.block()), path(name) + ".", this, form));
  }

  /** This and the instances around it, from the inside out. */
  List<Instance> outwards() {
    List<Instance> chain = new ArrayList<>();
    for (Instance each = this; each != null; each = each.parent) {
      chain.add(each);
    }
    return chain;
  }
}
