package dev.lockstep.tests.gpu.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.Command;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import dev.lockstep.tests.harness.Outcome;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/** Each sample's {@code bench} on one GPU, beside the same network in PyTorch. */
final class Benchmarks {
  private static final String PYTHON =
      Objects.requireNonNullElse(System.getenv("PYTHON"), "python3");
  private static final String RATE = "samples_per_second";

  private record Workload(String sample, String model, List<String> options) {}

  private static final List<Workload> WORKLOADS =
      List.of(
          new Workload("topk-mlp", "TopkMlp", List.of("--set=FEATURES=1024", "--set=CLASSES=100")),
          new Workload("residue-conv1d", "ResidueConv1d", List.of()),
          new Workload("fashion-cnn", "FashionCnn", List.of()),
          new Workload("unet3d", "Unet3d", List.of()));

  private final Compilation samples =
      new Javac().against(Checkout.sampleResources()).run(Checkout.sources("samples")).orFail();
  private final boolean emulated;

  /** A rehearsal takes the same route, with tiny batches and PyTorch on the CPU. */
  Benchmarks(boolean emulated) {
    this.emulated = emulated;
  }

  void run(Report report) {
    boolean peer = hasPyTorch();
    if (!peer) {
      report.skip("PyTorch", PYTHON + " has none that sees a GPU; PYTHON names another");
    }
    for (Workload workload : WORKLOADS) {
      report.check(workload.sample(), () -> measure(workload, peer));
    }
  }

  private String measure(Workload workload, boolean peer) {
    Outcome ours =
        samples
            .trainer(workload.model())
            .command(
                List.of("bench", "--json", "--device=cuda", "--replicas=1", "--precision=float32"),
                workload.options(),
                emulated ? List.of("--batch=2", "--warm-up=0", "--seconds=0.01") : "--warm-up=8")
            .run();
    String finding = "%.0f samples/s".formatted(ours.number(RATE));
    if (peer) {
      Outcome theirs =
          new Command(
                  PYTHON,
                  Checkout.path("bench/peers.py"),
                  "torch",
                  workload.sample(),
                  emulated ? "cpu" : "cuda")
              .run();
      assertThat(ours.number("parameters")).as("parameters").isEqualTo(theirs.number("parameters"));
      finding +=
          "; PyTorch %.0f; ratio %.2f (the aim is 1.5)"
              .formatted(theirs.number(RATE), ours.number(RATE) / theirs.number(RATE));
    }
    return emulated ? "ran; an emulation's speed means nothing" : finding;
  }

  private boolean hasPyTorch() {
    String probe = "import torch" + (emulated ? "" : "; assert torch.cuda.is_available()");
    try {
      return new Command(PYTHON, "-c", probe).run().exitCode() == 0;
    } catch (UncheckedIOException noPython) {
      return false;
    }
  }
}
