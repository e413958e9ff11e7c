package dev.lockstep.runtime.internal.cli;

import dev.lockstep.runtime.internal.console.Figures;
import dev.lockstep.runtime.internal.data.bind.Origin;
import dev.lockstep.runtime.internal.profile.Profile;
import dev.lockstep.runtime.internal.session.Session;
import dev.lockstep.runtime.internal.setup.Options;
import dev.lockstep.runtime.internal.setup.UsageException;
import dev.lockstep.runtime.internal.store.RunFolder;
import dev.lockstep.runtime.internal.store.Runs;
import dev.lockstep.runtime.internal.training.Fit;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "train", description = "Train the model, and save the run (the default).")
final class Train extends Action {
  @Option(names = "--data", paramLabel = "PATH", description = "The training data.")
  @Nullable String data;

  @Option(
      names = "--validation",
      paramLabel = "PATH",
      description = "The validation data, in place of any split.")
  @Nullable String validation;

  @Option(
      names = "--validation-split",
      paramLabel = "F",
      description = "The share of the data, from its end, to validate on.")
  @Nullable Double validationSplit;

  @Option(names = "--shuffle-split", description = "Draw that share at random instead.")
  @Nullable Boolean shuffleSplit;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The run's folder (default: the next free name in runs).")
  @Nullable Path out;

  @Option(names = "--overwrite", description = "Replace the run that the folder holds.")
  boolean overwrite;

  @Option(names = "--epochs", paramLabel = "N", description = "The number of epochs.")
  @Nullable Integer epochs;

  @Option(
      names = "--steps-per-epoch",
      paramLabel = "N",
      description = "The length of an epoch (default: one pass over the data).")
  @Nullable Integer stepsPerEpoch;

  @Option(names = "--seed", paramLabel = "N", description = "Fixes every random choice.")
  @Nullable Long seed;

  @Option(names = "--no-shuffle", description = "Take the examples in their own order.")
  boolean noShuffle;

  @Option(
      names = "--init",
      paramLabel = "FILE",
      description = "Start from the weights in a safetensors file or a run's folder.")
  @Nullable Path init;

  @Option(names = "--profile", description = "Show the time of each layer, and write a trace.")
  boolean profile;

  /** The epochs that the folder holds. */
  private int saved;

  @Override
  void run(Program program) {
    if (out != null && !overwrite && new RunFolder(out).holdsRun()) {
      throw new UsageException(
          out + " already holds a run; give another --out, or --overwrite to replace it");
    }
    try (Session session = Session.open(program.blueprint(), options(), program.display())) {
      Origin training = session.intake().locate(data);
      Origin heldOut = validation == null ? null : session.intake().locate(validation);
      Fit fit = session.prepare(training, heldOut, program.callbacks());
      RunFolder folder = createFolder(new Runs(program.blueprint().name()));
      Profile times = profile ? fit.engine().profiler().profile(fit.setup().plan().step()) : null;
      try {
        train(session, fit, folder);
      } catch (RuntimeException e) {
        leave(folder, program);
        throw e;
      }
      if (times != null) {
        times.table().forEach(program.out()::println);
        times.writeTrace(folder.path().resolve("profile.json"));
      }
      Map<String, Double> scores = new LinkedHashMap<>(fit.history().get(fit.resultEpoch()));
      scores.remove(Fit.LEARNING_RATE);
      program.out().println("Saved epoch " + (fit.resultEpoch() + 1) + " in " + folder.path());
      program.out().println(Figures.scores(scores));
    }
  }

  @Override
  Options options() {
    Options options = super.options();
    options.validationSplit = validationSplit;
    options.shuffleSplit = shuffleSplit;
    options.epochs = epochs;
    options.stepsPerEpoch = stepsPerEpoch;
    options.seed = seed;
    options.shuffle = !noShuffle;
    options.init = init;
    return options;
  }

  private void train(Session session, Fit fit, RunFolder folder) {
    fit.run(
        () -> {
          session.write(folder, fit.result());
          saved = fit.history().size();
        });
    if (fit.resultEpoch() != fit.epoch()) {
      session.write(folder, fit.result());
    }
  }

  private RunFolder createFolder(Runs runs) {
    if (out == null && !overwrite) {
      return runs.createNext();
    }
    RunFolder folder = out == null ? runs.first() : new RunFolder(out);
    folder.create();
    return folder;
  }

  private void leave(RunFolder folder, Program program) {
    if (saved > 0) {
      program.display().note(folder.path() + " holds the run up to epoch " + saved + ".");
    } else if (out == null && !overwrite) {
      // Gives the name back. A folder that is not empty stays.
      boolean unused = folder.path().toFile().delete();
    }
  }
}
