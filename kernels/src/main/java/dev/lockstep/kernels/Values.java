package dev.lockstep.kernels;

/** The values that a run gives to hyperparameters, {@code FEATURES} and {@code CLASSES}. */
@FunctionalInterface
public interface Values {
  /** The name of a boolean: whether the run began with weights from a file. */
  String LOADED = "#loaded";

  /** The value of {@code name}, spelled as in {@code --set}; a boolean is 0 or 1. */
  double get(String name);
}
