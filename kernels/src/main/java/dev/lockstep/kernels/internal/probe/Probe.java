package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.Step;
import dev.lockstep.kernels.internal.cpu.CpuPlacement;
import dev.lockstep.kernels.internal.outline.Outline;
import dev.lockstep.kernels.internal.replicas.Headroom;
import dev.lockstep.kernels.internal.replicas.NonFiniteException;
import dev.lockstep.kernels.internal.replicas.Replicas;
import dev.lockstep.kernels.internal.replicas.Request;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Repeats a training step on one CPU replica, wherever it first ran: neither the device nor the
 * replica count changes what a step computes, its random numbers included.
 */
public final class Probe implements AutoCloseable {
  private static final Request ONE_REPLICA =
      new Request(Request.Kind.CPU, 1, 0, Request.Arithmetic.FLOAT32);

  private final Queue<Trail> trails = new ConcurrentLinkedQueue<>();
  private final Replicas replica;

  /** Takes a plan for a whole batch, and the values of its weights. */
  public Probe(Layout.Plan plan, long seed, List<float[]> weights) {
    Step probed = new Probed(plan.step(), Outline.of(plan.step()), trails);
    replica = CpuPlacement.of(ONE_REPLICA).open(new Layout.Plan(plan.layout(), probed), seed);
    for (int i = 0; i < weights.size(); i++) {
      replica.write(plan.layout().weights().get(i).buffer(), weights.get(i));
    }
  }

  /**
   * Finds why a step did not count, if it fails here too.
   *
   * @param float16 whether its products were computed in that format
   */
  public Optional<Finding> examine(
      float[][] batch, int rows, long step, float learningRate, boolean float16) {
    trails.clear();
    try {
      replica.train(batch, rows, step, learningRate);
    } catch (NonFiniteException expected) {
      // The trails say why.
    }
    Trail trail = trails.stream().reduce(Trail::include).orElseThrow();
    return trail
        .origin()
        .or(() -> trail.excessiveUpdate(Headroom.gain(learningRate)))
        .or(() -> float16 ? trail.beyondFloat16() : Optional.empty());
  }

  /** Reads a gradient of the step that was examined. */
  public void read(Buffer gradient, float[] into) {
    replica.read(gradient, into);
  }

  @Override
  public void close() {
    replica.close();
  }

  private record Probed(Step step, Outline outline, Queue<Trail> trails) implements Step {
    @Override
    public void train(Device device) {
      ProbingDevice probing = new ProbingDevice(device, outline);
      step.train(probing);
      trails.add(probing.trail);
    }

    @Override
    public void evaluate(Device device) {
      step.evaluate(device);
    }

    @Override
    public void predict(Device device) {
      step.predict(device);
    }
  }
}
