package dev.lockstep.tests.gpu.check;

import dev.lockstep.tests.gpu.check.Journal.Status;
import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The GPU check, which {@code bench/gpu-bundle} packs: runs stages, and ends with a summary. */
public final class GpuCheck {
  private static final int SLOWDOWN =
      Integer.parseInt(System.getenv().getOrDefault("SLOWDOWN", "1"));
  static final Duration CASE_LIMIT = Duration.ofSeconds(90L * SLOWDOWN);

  /** Each stage also gets what those before it have left over. */
  private static final Map<String, Integer> SECONDS =
      Map.of("machine", 20, "doctor", 50, "parity", 190, "nccl", 90, "bench", 200, "compile", 190);

  private static final List<String> USUAL = List.of("doctor", "parity", "nccl", "bench");

  /** Keeps the summary short enough to be read from the end of a log. */
  private static final int LISTED = 10;

  private static final int WIDTH = 200;

  private final List<String> summary = new ArrayList<>();
  private Instant deadline = Instant.now();

  private GpuCheck() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> stages = args.length == 0 ? USUAL : List.of(args);
    if (!SECONDS.keySet().containsAll(stages)) {
      System.err.println("usage: check [doctor] [parity] [nccl] [bench] [compile]");
      System.exit(2);
    }
    GpuCheck check = new GpuCheck();
    boolean hasGpu = check.run("machine");
    boolean passed = hasGpu;
    for (String stage : hasGpu ? stages : List.<String>of()) {
      passed &= check.run(stage);
    }
    System.out.println("\n== Summary of Lockstep " + System.getProperty("lockstep.revision"));
    check.summary.forEach(System.out::println);
    System.out.println(passed ? "PASSED" : "FAILED");
    System.exit(passed ? 0 : hasGpu ? 1 : 2);
  }

  private boolean run(String stage) throws IOException, InterruptedException {
    System.out.println("\n== " + stage);
    Instant start = Instant.now();
    deadline = deadline.plusSeconds((long) SECONDS.get(stage) * SLOWDOWN);
    Journal journal = new Journal(Files.createFile(Scratch.folder().resolve(stage)));
    List<String> command =
        List.of(
            Jdk.current().home().resolve("bin/java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:-CreateCoredumpOnCrash",
            "-cp",
            System.getProperty("java.class.path"),
            Stages.class.getName(),
            stage,
            journal.file().toString(),
            deadline.toString());
    new Supervisor(command, journal, CASE_LIMIT, deadline).run();
    summarize(stage, journal, Duration.between(start, Instant.now()));
    return journal.with(Status.FAILED).isEmpty();
  }

  private void summarize(String stage, Journal journal, Duration time) {
    var passed = journal.with(Status.OK);
    var skipped = journal.with(Status.SKIPPED);
    var failed = journal.with(Status.FAILED);
    summary.add(
        "%s: %s passed, %s failed and %s skipped, in %s s"
            .formatted(stage, passed.size(), failed.size(), skipped.size(), time.toSeconds()));
    if (stage.equals("machine") || stage.equals("bench")) {
      list(passed.stream().filter(entry -> !entry.detail().isEmpty()).toList(), passed.size());
    }
    list(skipped, LISTED);
    list(failed, LISTED);
  }

  private void list(List<Journal.Entry> entries, int limit) {
    entries.stream()
        .limit(limit)
        .forEach(entry -> summary.add(("  %." + WIDTH + "s").formatted(entry)));
  }
}
