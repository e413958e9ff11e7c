package dev.lockstep.kernels.internal.convolution;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs {@link Cases} in a process of its own. If that dies, the case in hand is named, and another
 * process goes on with the next.
 */
final class Fuzzer {
  /** Starts a line of the child's that tells of a case. */
  private static final String MARK = "case ";

  final List<String> faults = new ArrayList<>();

  /** How many cases ran, by precision and family. */
  final Map<String, Integer> counts = new TreeMap<>();

  private final Class<?> child;
  private final Map<String, String> environment;

  Fuzzer(Class<?> child, Map<String, String> environment) {
    this.child = child;
    this.environment = environment;
  }

  /** Takes the number of cases and the seed. */
  public static void main(String[] arguments) throws Exception {
    Fuzzer fuzzer = new Fuzzer(Child.class, Map.of());
    fuzzer.run(Long.parseLong(arguments[1]), Integer.parseInt(arguments[0]));
    fuzzer.counts.forEach((family, count) -> System.out.printf("%7d %s%n", count, family));
    System.out.println(fuzzer.faults.size() + " faults");
    System.exit(fuzzer.faults.isEmpty() ? 0 : 1);
  }

  Fuzzer run(long seed, int count) throws IOException, InterruptedException {
    for (int index = 0; index < count; ) {
      Process process = start(seed, index, count);
      try (BufferedReader lines = process.inputReader()) {
        for (String line; (line = lines.readLine()) != null; ) {
          if (line.startsWith(MARK)) {
            String[] parts = line.substring(MARK.length()).split(":", 2);
            counts.merge(parts[0], 1, Integer::sum);
            if (!parts[1].isEmpty()) {
              report(seed, index, parts[1]);
            }
            index++;
          } else {
            System.out.println(line);
          }
        }
        if (process.waitFor() != 0 || index < count) {
          report(
              seed,
              Math.min(index++, count - 1),
              "the process died, with exit code " + process.exitValue());
        }
      } finally {
        process.destroyForcibly();
      }
    }
    return this;
  }

  private void report(long seed, int index, String problem) {
    String fault =
        "Case %d of seed %d: %s. %s".formatted(index, seed, problem, Cases.get(seed, index));
    faults.add(fault);
    System.out.println(fault);
  }

  private Process start(long seed, int from, int to) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseSerialGC",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:+SuppressFatalErrorMessage",
            "-cp",
            System.getProperty("java.class.path"),
            child.getName(),
            Long.toString(seed),
            Integer.toString(from),
            Integer.toString(to));
    // glibc then fills fresh memory with huge floats, so a read of unwritten scratch shows.
    builder.environment().put("MALLOC_PERTURB_", "1");
    builder.environment().putAll(environment);
    return builder.redirectErrorStream(true).start();
  }

  /** Takes the seed and a range of cases, and prints a line as each ends. */
  static final class Child {
    private static final int HANG_MINUTES = 5;

    public static void main(String[] arguments) throws Exception {
      for (int i = Integer.parseInt(arguments[1]); i < Integer.parseInt(arguments[2]); i++) {
        Case next = Cases.get(Long.parseLong(arguments[0]), i);
        var watchdog = new CompletableFuture<Void>().orTimeout(HANG_MINUTES, TimeUnit.MINUTES);
        watchdog.exceptionally(
            hang -> {
              Runtime.getRuntime().halt(124);
              return null;
            });
        String problem = new Trial(next).run().orElse("");
        watchdog.complete(null);
        String method = next.isWinograd() ? " by Winograd" : "";
        System.out.println(MARK + next.arithmetic() + " " + next.family() + method + ":" + problem);
      }
    }
  }
}
