package dev.lockstep.runtime.internal.cli;

import dev.lockstep.Precision;
import dev.lockstep.kernels.internal.replicas.Request;
import dev.lockstep.runtime.internal.setup.Options;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command has. */
final class CommonFlags {
  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "Set a @Hyper constant, FEATURES or CLASSES. May be repeated.")
  Map<String, String> assignments = new LinkedHashMap<>();

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "The examples in a step, over all replicas.")
  @Nullable Integer batch;

  @Option(
      names = "--batch-per-replica",
      paramLabel = "N",
      description = "In place of --batch: the examples that each replica takes.")
  @Nullable Integer batchPerReplica;

  @Option(
      names = "--device",
      paramLabel = "auto|cpu|cuda",
      description = "Where to run (default: auto).")
  Request.Kind device = Request.Kind.AUTO;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      description = "The number of replicas. It does not change the result.")
  @Nullable Integer replicas;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "The CPU threads of all replicas together (default: every core).")
  @Nullable Integer threads;

  @Option(
      names = "--precision",
      paramLabel = "FORMAT",
      description = "float32, mixed_float16 or mixed_bfloat16.")
  @Nullable Precision precision;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show Lockstep's version.")
  boolean version;

  Options toOptions() {
    Options options = new Options();
    options.assignments.putAll(assignments);
    options.batch = batch;
    options.batchPerReplica = batchPerReplica;
    options.device = device;
    options.replicas = replicas;
    options.threads = threads;
    options.precision = precision;
    return options;
  }
}
