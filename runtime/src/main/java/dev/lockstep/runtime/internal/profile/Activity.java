package dev.lockstep.runtime.internal.profile;

import dev.lockstep.kernels.internal.outline.Outline;
import dev.lockstep.kernels.internal.outline.Outline.Phase;
import dev.lockstep.kernels.internal.replicas.Timeline;
import java.util.List;
import java.util.Locale;

/**
 * What a replica does during a span of a step.
 *
 * @param part its row in the profile: a layer, layers that are fused, or a phase
 */
record Activity(Phase phase, String part, String operation) {
  /** The trainer waits for a batch. It lies just below a {@link Timeline}'s own labels. */
  static final int WAIT = Timeline.CALLS - 1;

  private static final int NAMED_FIELDS = 4;

  static Activity of(int label, Outline outline) {
    return switch (label) {
      case WAIT -> of(Phase.INPUT, "wait for the batch");
      case Timeline.COPY -> of(Phase.INPUT, "copy the batch");
      case Timeline.EXCHANGE -> of(Phase.EXCHANGE, "sum over the replicas");
      case Timeline.VERDICT -> of(Phase.UPDATE, "check the gradients");
      case Timeline.CALLS -> new Activity(Phase.FORWARD, "compute", "several calls");
      default -> of(outline.calls().get(label));
    };
  }

  private static Activity of(Outline.Call call) {
    Activity plain = of(call.phase(), call.operation());
    return plain.isLayer()
        ? new Activity(call.phase(), name(call.fields()), call.operation())
        : plain;
  }

  private static Activity of(Phase phase, String operation) {
    return new Activity(phase, word(phase), operation);
  }

  private static String name(List<String> fields) {
    if (fields.size() > NAMED_FIELDS) {
      return fields.get(0) + " ... " + fields.get(fields.size() - 1);
    }
    return fields.get(0).isEmpty() ? "(count of examples)" : String.join(" + ", fields);
  }

  static String word(Phase phase) {
    return phase.name().toLowerCase(Locale.ROOT);
  }

  boolean isLayer() {
    return phase == Phase.FORWARD || phase == Phase.BACKWARD;
  }
}
