package dev.lockstep.tests.gpu.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.gpu.parity.Experiment;
import dev.lockstep.tests.gpu.parity.MixedPrecision;
import dev.lockstep.tests.gpu.parity.Operations;
import dev.lockstep.tests.gpu.parity.SmallSamples;
import dev.lockstep.tests.harness.Outcome;
import java.util.List;

/** One stage of the GPU check bundle, which {@code bench/gpu-bundle} builds. */
public final class GpuCheck {
  private final Gpus gpus = new Gpus();
  private final Report report = new Report();

  private GpuCheck() {}

  public static void main(String[] args) {
    GpuCheck check;
    try {
      check = new GpuCheck();
    } catch (UnsatisfiedLinkError | IllegalStateException e) {
      System.out.println("No GPU can be used: " + e.getMessage().lines().findFirst().orElse(""));
      System.exit(2);
      return;
    }
    switch (args[0]) {
      case "machine" -> System.out.println(check.machine());
      case "doctor" -> check.doctor();
      case "parity" -> check.parity();
      case "nccl" -> check.nccl();
      case "bench" -> new Benchmarks(check.gpus.areEmulated()).run(check.report);
      default -> throw new IllegalArgumentException("No such stage: " + args[0]);
    }
    System.exit(check.report.exitCode());
  }

  private String machine() {
    return gpus.areEmulated()
        ? gpus.count() + " emulated devices: a rehearsal, and no GPU result"
        : String.join(", ", gpus.names());
  }

  private void doctor() {
    Outcome doctor = Operations.named("Smooth").trainer().run("doctor", "--device=cuda");
    System.out.print(doctor.out() + doctor.err());
    report.check(
        "doctor",
        () -> {
          assertThat(doctor.exitCode()).as("its exit code").isZero();
          return "";
        });
  }

  /** The widest checks come first, in case time runs out. */
  private void parity() {
    gpus.keepContexts(1);
    compare(SmallSamples.all(), 1);
    compare(Operations.large(), 1);
    mixedPrecision(1);
    compare(Operations.tiny(), 1);
  }

  /** Few cases: each trainer sets NCCL up anew, which takes seconds on a large server. */
  private void nccl() {
    if (gpus.count() == 1) {
      report.skip("training over NCCL", "one GPU; doctor has checked an all-reduce of one rank");
      return;
    }
    gpus.keepContexts(gpus.count());
    compare(List.of(Operations.named("Smooth"), Operations.named("TallBatch")), gpus.count());
    overflow(gpus.count());
  }

  private void compare(List<Experiment> experiments, int devices) {
    for (Experiment experiment : experiments) {
      report.check(experiment + " on " + devices, () -> distance(experiment.checkOn(devices)));
    }
  }

  private void mixedPrecision(int devices) {
    for (MixedPrecision precision : MixedPrecision.values()) {
      String name = precision + " on " + devices;
      if (precision == MixedPrecision.MIXED_BFLOAT16 && gpus.capability() < 80) {
        report.skip(name, "needs compute capability 8.0");
      } else {
        report.check(name, () -> distance(precision.check(Operations.named("Smooth"), devices)));
      }
    }
    overflow(devices);
  }

  private void overflow(int devices) {
    report.check(
        "a forced overflow on " + devices,
        () -> {
          MixedPrecision.checkOverflow(devices);
          return "skipped, then learned";
        });
  }

  private static String distance(double distance) {
    return "%.1e from the CPU".formatted(distance);
  }
}
