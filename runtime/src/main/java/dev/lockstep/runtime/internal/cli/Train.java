package dev.lockstep.runtime.internal.cli;

import dev.lockstep.runtime.internal.console.Figures;
import dev.lockstep.runtime.internal.profile.Profile;
import dev.lockstep.runtime.internal.report.Reporter;
import dev.lockstep.runtime.internal.session.Identity;
import dev.lockstep.runtime.internal.session.Session;
import dev.lockstep.runtime.internal.setup.UsageException;
import dev.lockstep.runtime.internal.store.RunFolder;
import dev.lockstep.runtime.internal.store.Runs;
import dev.lockstep.runtime.internal.store.State;
import dev.lockstep.runtime.internal.training.Fit;
import dev.lockstep.runtime.internal.training.Keeper;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "train", description = "Train the model, and save the run (the default).")
final class Train extends TrainingAction {
  @Option(names = "--profile", description = "Show the time of each layer, and write a trace.")
  boolean profile;

  @Override
  void run(Program program) {
    if (world.leads()) {
      choice().check();
    }
    Runs runs = new Runs(program.blueprint().name());
    try (Session session =
        Session.open(program.blueprint(), options(program, runs), program.display())) {
      Fit fit = locate(session).prepare(session, program);
      Followers.requireSameFit(world, fit);
      if (world.leads()) {
        lead(session, fit, program, runs);
      } else {
        Followers.follow(world, fit);
      }
    }
  }

  private void lead(Session session, Fit fit, Program program, Runs runs) {
    try (Destination destination =
        Destination.open(
            choice(), runs, Identity.of("train", fit), session.firstStart(), program.display())) {
      Optional<State> saved = destination.resume();
      saved.ifPresent(fit::restore);
      Followers.share(world, () -> saved);
      if (fit.isFinished() && saved.filter(Fit::hadFinished).isPresent()) {
        program.display().note("The run has already finished.");
      } else {
        saved.ifPresent(state -> program.display().note("Resuming after " + fit.position() + "."));
        Profile times = profile ? fit.engine().profiler().profile(fit.setup().plan().step()) : null;
        Reporter reporter = new Reporter(destination.folder(), program.display()::warn);
        destination.guard(world, signal -> train(session, fit, destination, signal, reporter));
        if (times != null && fit.timeSplit().isPresent()) {
          times.table().forEach(program.out()::println);
          times.writeTrace(destination.folder().profile());
        }
      }
      printResult(program, fit, destination.folder());
    }
  }

  private void train(
      Session session, Fit fit, Destination destination, StopSignal signal, Reporter reporter) {
    Keeper keeper =
        new Checkpointer(
            destination,
            signal,
            checkpointInterval(),
            State::new,
            ended -> write(session, ended, destination.folder(), reporter));
    if (!fit.isFinished()) {
      fit.run(keeper);
      reporter.finished(fit);
    } else if (fit.stepInEpoch() == 0 && fit.history().size() == fit.setup().epochs()) {
      keeper.epochEnded(fit); // It was to go further, and now ends where it stands.
    } else {
      throw new UsageException(
          "the run has reached "
              + fit.position()
              + ", which is past --epochs "
              + fit.setup().epochs());
    }
  }

  private static void write(Session session, Fit fit, RunFolder folder, Reporter reporter) {
    session.write(folder, fit.result());
    reporter.epochEnded(fit);
  }

  private static void printResult(Program program, Fit fit, RunFolder folder) {
    Map<String, Double> scores = new LinkedHashMap<>(fit.history().get(fit.resultEpoch()));
    scores.remove(Fit.LEARNING_RATE);
    program.out().println("Saved epoch " + (fit.resultEpoch() + 1) + " in " + folder.path());
    program.out().println(Figures.scores(scores));
  }
}
