package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Layout;
import dev.lockstep.kernels.internal.dnnl.Library;
import dev.lockstep.kernels.internal.replicas.DeviceException;
import dev.lockstep.kernels.internal.replicas.Placement;
import dev.lockstep.kernels.internal.replicas.Replicas;
import dev.lockstep.kernels.internal.replicas.Request;
import java.util.List;
import java.util.Locale;
import org.bytedeco.javacpp.Pointer;

/** Replicas on the CPU, each with the same number of {@code threads}. */
public record CpuPlacement(int replicas, int threads, List<String> notices) implements Placement {
  /** Fewer replicas copy fewer weights; more keep the threads that meet at a barrier few. */
  private static final int THREADS_PER_REPLICA = 16;

  public static CpuPlacement of(Request request) {
    int threads =
        request.threads() > 0 ? request.threads() : Runtime.getRuntime().availableProcessors();
    int replicas =
        request.replicas() > 0 ? request.replicas() : Math.max(1, threads / THREADS_PER_REPLICA);
    List<String> notices =
        request.arithmetic() == Request.Arithmetic.FLOAT32
            ? List.of()
            : List.of("mixed precision needs a GPU; the CPU computes in float32");
    return new CpuPlacement(replicas, Math.max(1, threads / replicas), notices);
  }

  @Override
  public String description() {
    return counted(replicas, "CPU replica") + " of " + counted(threads, "thread");
  }

  @Override
  public Replicas open(Layout.Plan plan, long seed) {
    Library.load();
    double needed = (double) plan.layout().bytes() * replicas;
    long installed = Pointer.totalPhysicalBytes();
    if (installed > 0 && needed > (double) installed) {
      throw new DeviceException(
          String.format(
              Locale.ROOT,
              "the model needs %.1f GiB of native memory on %s, and this machine has %.1f GiB;"
                  + " lower the batch size, the replica count or the model's sizes",
              needed / (1 << 30),
              counted(replicas, "replica"),
              (double) installed / (1 << 30)));
    }
    return CpuReplicas.open(plan, replicas, threads, seed);
  }

  private static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
