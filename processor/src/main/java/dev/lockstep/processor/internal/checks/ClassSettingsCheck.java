package dev.lockstep.processor.internal.checks;

import dev.lockstep.processor.internal.description.Note;
import dev.lockstep.processor.internal.diagnostics.Message;
import dev.lockstep.processor.internal.diagnostics.Place;
import dev.lockstep.processor.internal.elaboration.Declared;
import dev.lockstep.processor.internal.elaboration.Elaboration;
import dev.lockstep.processor.internal.lowering.Signal;
import dev.lockstep.processor.internal.model.Trait;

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
      Note note = label.field().note("Label").orElse(null);
      if (note == null || signal == null) {
        continue;
      }
      if (note.attribute("firstClass").written() && !run.parts().holdsClasses(signal.node())) {
        run.report(
            Message.NO_EFFECT,
            label.placeOf("Label"),
            "firstClass of " + label.path(),
            "no cross-entropy, metric or oneHot reads it as classes");
      } else if (note.attribute("positive").written()
          && !run.parts().has(signal.node(), Trait.ONE_SIDED)
          && (run.parts().holdsIndices(signal.node()) || !signal.channels().isOne())) {
        run.report(
            Message.NO_EFFECT,
            label.placeOf("Label"),
            "positive of " + label.path(),
            "each of its classes has a unit of its own, and no precision or recall scores one of two");
      }
    }
  }
}
