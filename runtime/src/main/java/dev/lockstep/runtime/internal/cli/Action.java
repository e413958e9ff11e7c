package dev.lockstep.runtime.internal.cli;

import dev.lockstep.runtime.internal.data.DataFlags;
import dev.lockstep.runtime.internal.setup.Options;
import picocli.CommandLine.Command;

/** A command. Its own options are its annotated fields. */
@Command(sortOptions = false, abbreviateSynopsis = true, usageHelpWidth = 100)
abstract class Action {
  final CommonFlags commonFlags = new CommonFlags();
  final DataFlags dataFlags = new DataFlags();

  abstract void run(Program program);

  Options options() {
    Options options = commonFlags.toOptions();
    options.data = dataFlags.toOptions();
    return options;
  }
}
