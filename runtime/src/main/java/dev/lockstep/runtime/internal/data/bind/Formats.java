package dev.lockstep.runtime.internal.data.bind;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.DataOptions;
import dev.lockstep.runtime.internal.data.store.Format;
import java.nio.file.Path;

/** Tells a source's format from its content. */
final class Formats {
  private Formats() {}

  static Format detect(Path path, DataOptions options) {
    throw BadDataException.at(path, "no reader knows this format");
  }
}
