package dev.lockstep.runtime.internal.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that applies a saved run to some data. */
abstract class ModelAction extends SavedAction {
  @Option(names = "--data", paramLabel = "PATH", description = "The data (default: that of @Fit).")
  @Nullable String data;
}
