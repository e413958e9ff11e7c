package dev.lockstep.runtime.internal.cli;

import dev.lockstep.Precision;
import dev.lockstep.kernels.internal.replicas.Request;
import dev.lockstep.runtime.internal.data.DataFlags;
import dev.lockstep.runtime.internal.setup.Options;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command, with the options that all have. */
@Command(sortOptions = false, abbreviateSynopsis = true, usageHelpWidth = 100)
abstract class Action {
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

  @Mixin DataFlags dataFlags = new DataFlags();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  abstract void run(Program program);

  Options options() {
    Options options = new Options();
    options.assignments.putAll(assignments);
    options.batch = batch;
    options.batchPerReplica = batchPerReplica;
    options.device = device;
    options.replicas = replicas;
    options.threads = threads;
    options.precision = precision;
    options.data = dataFlags.toOptions();
    return options;
  }
}
