package dev.lockstep.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Another process. An argument is its {@code toString}, and a list is its elements. */
public final class Command {
  private static final int DEADLINE_MINUTES = 5;

  private final Path output = Scratch.folder();
  private final ProcessBuilder builder;

  public Command(Object... words) {
    builder =
        new ProcessBuilder(words(words))
            .redirectOutput(output.resolve("out").toFile())
            .redirectError(output.resolve("err").toFile());
  }

  public Command in(Path folder) {
    builder.directory(folder.toFile());
    return this;
  }

  public Command env(String name, Object value) {
    builder.environment().put(name, value.toString());
    return this;
  }

  /** Has another program, such as {@code unshare}, start this one. */
  public Command through(Object... launcher) {
    builder.command(words(List.of(launcher), builder.command()));
    return this;
  }

  /** Starts the process; {@link #await} gives its outcome. */
  public Process start() {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Outcome run() {
    return await(start());
  }

  /** Waits for a process that {@link #start} gave, and ends one that hangs. */
  public Outcome await(Process process) {
    try {
      if (!process.waitFor(DEADLINE_MINUTES, TimeUnit.MINUTES)) {
        throw new AssertionError(builder.command() + " hangs:\n" + printed("out") + printed("err"));
      }
      return new Outcome(process.exitValue(), printed("out"), printed("err"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(e);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  static List<String> words(Object... arguments) {
    return Arrays.stream(arguments)
        .flatMap(
            a ->
                a instanceof Collection<?> list
                    ? words(list.toArray()).stream()
                    : Stream.of(a.toString()))
        .toList();
  }

  private String printed(String stream) throws IOException {
    return new String(Files.readAllBytes(output.resolve(stream)), UTF_8);
  }
}
