package dev.lockstep.runtime.internal.data.array;

import java.util.List;
import java.util.Locale;

/** The IDX files of MNIST and its relatives. */
public final class Idx {
  private Idx() {}

  /** What the labels file beside an images file may be called, most likely first. */
  public static List<String> labelNames(String imagesName) {
    int at = imagesName.toLowerCase(Locale.ROOT).lastIndexOf("images");
    if (at < 0) {
      return List.of();
    }
    String rest = imagesName.substring(at + "images".length()).replaceFirst("idx\\d", "idx1");
    String name = imagesName.substring(0, at) + "labels" + rest;
    return List.of(
        name, name.endsWith(".gz") ? name.substring(0, name.length() - 3) : name + ".gz");
  }
}
