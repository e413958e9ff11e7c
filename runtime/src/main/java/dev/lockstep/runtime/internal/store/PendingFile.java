package dev.lockstep.runtime.internal.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.regex.Pattern;

/** A file that is written beside its target, and takes the target's place whole or not at all. */
final class PendingFile implements Closeable {
  private static final Pattern DRAFT = Pattern.compile("\\.[a-z.]+\\.-?\\d+\\.pending");

  private final Path target;
  private final Path draft;
  private final FileChannel channel;

  PendingFile(Path target) throws IOException {
    this.target = target;
    this.draft =
        target.resolveSibling("." + target.getFileName() + "." + System.nanoTime() + ".pending");
    this.channel = FileChannel.open(draft, CREATE_NEW, WRITE);
  }

  OutputStream stream() {
    return Channels.newOutputStream(channel);
  }

  /** Removes what a killed process left unfinished. The caller holds the run's lock. */
  static void removeDrafts(Path folder) {
    File[] drafts = folder.toFile().listFiles((parent, name) -> DRAFT.matcher(name).matches());
    for (File draft : drafts == null ? new File[0] : drafts) {
      boolean unused = draft.delete();
    }
  }

  /** Makes the renames in a folder outlast a power cut. */
  static void syncNames(Path folder) {
    try (FileChannel names = FileChannel.open(folder)) {
      names.force(true);
    } catch (IOException unsupported) {
      // Windows cannot open a folder, and some file systems cannot sync one.
    }
  }

  /** Finishes the writing, which is when a full disk may first show. */
  void sync() throws IOException {
    if (channel.isOpen()) {
      channel.force(false);
      channel.close();
    }
  }

  void commit() throws IOException {
    sync();
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    channel.close();
    Files.deleteIfExists(draft);
  }
}
