package dev.lockstep.processor.internal.checks;

import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Place;
import dev.lockstep.processor.internal.elaboration.Declared;
import dev.lockstep.processor.internal.elaboration.Elaboration;
import dev.lockstep.processor.internal.lowering.Signal;

/** What a model says about classes is used by something, and not silently ignored. */
final class ClassSettingsCheck implements Check {
  @Override
  public void check(Elaboration run) {
    if (run.isBroken()) {
      return;
    }
    if (!run.parts().classWeights.isEmpty() && !run.parts().hasWeighedClasses()) {
      Place place = run.description().note("Fit").orElseThrow().attribute("classWeights").place();
      run.report(Message.NO_EFFECT, place, "classWeights", "no cross-entropy reads a label");
    }
    for (Declared label : run.fields()) {
      Signal signal = label.signal();
      boolean counts =
          label
              .field()
              .note("Label")
              .filter(note -> note.attribute("firstClass").written())
              .isPresent();
      if (counts && signal != null && !run.parts().holdsClasses(signal.node())) {
        run.report(
            Message.NO_EFFECT,
            label.placeOf("Label"),
            "firstClass of " + label.path(),
            "no cross-entropy, metric or oneHot reads it as classes");
      }
    }
  }
}
