package dev.lockstep.processor.internal.checks;

import dev.lockstep.processor.internal.elaboration.Elaboration;
import java.util.List;

/** One rule over a model or block that has been run. It also sees those that have mistakes. */
public interface Check {
  void check(Elaboration run);

  static List<Check> forModels() {
    return List.of(
        new CompletenessCheck(),
        new LoggedNamesCheck(),
        new MonitorCheck(),
        new LabelLeakCheck(),
        new UnusedLayerCheck(),
        new ClassSettingsCheck());
  }

  static List<Check> forBlocks() {
    return List.of(new NestedScopeCheck(), new CompletenessCheck(), new LabelLeakCheck());
  }
}
