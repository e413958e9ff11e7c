package dev.lockstep.runtime.internal.store;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Writes a single file whole or not at all. */
public final class WholeFile {
  /** Writes the bytes, and leaves the stream open. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private WholeFile() {}

  /** Makes the file's folder if it is missing. */
  public static void write(Path file, Content content) throws IOException {
    Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    try (PendingFile pending = new PendingFile(file)) {
      content.writeTo(pending.stream());
      pending.commit();
    }
  }
}
