package dev.lockstep.kernels.internal.cuda.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Compiled kernels on disk, each behind its own hash, because the driver trusts what it is given. A
 * cache that is damaged or cannot be written only costs the time to compile.
 */
record CubinCache(Path folder) {
  private static final int HASH_BYTES = 32;

  static CubinCache ofUser() {
    String chosen = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    Path base =
        chosen.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(chosen);
    return new CubinCache(base.resolve("lockstep").resolve("kernels"));
  }

  byte[] get(String key, Supplier<byte[]> compile) {
    Path file = folder.resolve(HexFormat.of().formatHex(hash(key.getBytes(UTF_8))) + ".cubin");
    return read(file)
        .orElseGet(
            () -> {
              byte[] cubin = compile.get();
              write(file, cubin);
              return cubin;
            });
  }

  private static Optional<byte[]> read(Path file) {
    try {
      byte[] all = Files.readAllBytes(file);
      byte[] cubin = Arrays.copyOfRange(all, Math.min(HASH_BYTES, all.length), all.length);
      boolean intact = Arrays.equals(hash(cubin), Arrays.copyOf(all, HASH_BYTES));
      return intact ? Optional.of(cubin) : Optional.empty();
    } catch (IOException notCached) {
      return Optional.empty();
    }
  }

  private void write(Path file, byte[] cubin) {
    byte[] all = Arrays.copyOf(hash(cubin), HASH_BYTES + cubin.length);
    System.arraycopy(cubin, 0, all, HASH_BYTES, cubin.length);
    try {
      Path draft = Files.createTempFile(Files.createDirectories(folder), "draft", null);
      try {
        Files.move(Files.write(draft, all), file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException notWritable) {
      // The next run compiles again.
    }
  }

  private static byte[] hash(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java has SHA-256", e);
    }
  }
}
