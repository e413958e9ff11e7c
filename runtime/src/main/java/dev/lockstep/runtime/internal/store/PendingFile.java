package dev.lockstep.runtime.internal.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** A file that is written beside its target, and takes the target's place whole or not at all. */
final class PendingFile implements Closeable {
  private final Path target;
  private final Path draft;
  private final FileChannel channel;

  PendingFile(Path target) throws IOException {
    this.target = target;
    this.draft =
        target.resolveSibling("." + target.getFileName() + "." + System.nanoTime() + ".draft");
    this.channel = FileChannel.open(draft, CREATE_NEW, WRITE);
  }

  OutputStream stream() {
    return Channels.newOutputStream(channel);
  }

  void commit() throws IOException {
    channel.force(false);
    channel.close();
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    channel.close();
    Files.deleteIfExists(draft);
  }
}
