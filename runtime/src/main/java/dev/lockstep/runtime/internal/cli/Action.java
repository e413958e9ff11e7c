package dev.lockstep.runtime.internal.cli;

import dev.lockstep.kernels.internal.collective.World;
import dev.lockstep.runtime.internal.data.DataFlags;
import dev.lockstep.runtime.internal.setup.Agreement;
import dev.lockstep.runtime.internal.setup.Options;
import java.util.Map;
import picocli.CommandLine.Command;

/** A command. Its own options are its annotated fields. */
@Command(sortOptions = false, abbreviateSynopsis = true, usageHelpWidth = 100)
abstract class Action {
  final CommonFlags commonFlags = new CommonFlags();
  final DataFlags dataFlags = new DataFlags();

  /** The processes that run this command together. */
  World world = World.alone();

  abstract void run(Program program);

  /** Whether it spreads over the ranks of an MPI job. */
  boolean spreads() {
    return false;
  }

  final void runIn(World job, Program program) {
    String name = getClass().getAnnotation(Command.class).name();
    if (job.size() > 1) {
      Agreement.require(job, Map.of("the command", name));
    }
    if (spreads()) {
      world = job;
    } else if (job.size() > 1) {
      program.display().warn(name + " runs on rank 0 alone");
    }
    if (spreads() || job.leads()) {
      run(program);
    }
  }

  Options options() {
    Options options = commonFlags.toOptions();
    options.data = dataFlags.toOptions();
    options.world = world;
    return options;
  }
}
