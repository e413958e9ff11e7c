package dev.lockstep.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.gpu.standin.OnStandIn;
import dev.lockstep.tests.gpu.standin.StandIn;
import dev.lockstep.tests.harness.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoctorTest {
  @Test
  void onTheCpuItChecksTwoReplicasAgainstOne() {
    assertThat(Small.TRAINER.run("doctor", "--device=cpu", "--replicas=1").orFail().out())
        .contains("2 CPU replicas", "ok      gradient of template.kernel", "All checks passed");
  }

  @OnStandIn
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void itListsTheMachineAndChecksEveryResult(int devices) {
    StandIn.configure("devices=" + devices);

    String printed = Small.TRAINER.run("doctor", "--precision=mixed_float16").orFail().out();

    assertThat(printed.contains("on one GPU that is a copy")).isEqualTo(devices == 1);
    assertThat(printed)
        .contains("Found the NVIDIA driver", "9.19.0", "2.29.3", "Found GPU " + (devices - 1))
        .contains("ok      predicted NULL", "ok      evaluated loss", "ok      training loss")
        .contains("ok      gradient of linux.bias", "ok      update of größe.moving_mean")
        .contains("known answer", "in mixed float16, against", "All checks passed")
        .doesNotContain("FAILED", "Problem");
  }

  @OnStandIn
  @ParameterizedTest
  @ValueSource(strings = {"skip:ncclAllReduce", "broken-link"})
  void aBrokenAllReduceFailsItEvenOnOneGpu(String fault) {
    StandIn.configure("fault=" + fault);

    Outcome outcome = Small.TRAINER.run("doctor");

    assertThat(outcome.err()).contains("the all-reduce gave");
    assertThat(outcome.exitCode()).isEqualTo(1);
  }

  @OnStandIn
  @Test
  void itListsEveryProblemBeforeItRefuses() {
    StandIn.configure("cudnn=90000 nccl=21000");

    Outcome outcome = Small.TRAINER.run("doctor", "--device=cuda");

    assertThat(outcome.out()).contains("Problem: cuDNN", "Problem: NCCL", "Found cuBLAS");
    assertThat(outcome.exitCode()).isEqualTo(2);
  }

  @OnStandIn
  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void aWrongResultFailsIt(int every) {
    // The handshake's two all-reduces are left intact, and so is that of the evaluation.
    StandIn.configure("devices=2 fault=broken-link faultDevice=0 faultAfter=3 faultEvery=" + every);

    Outcome outcome = Small.TRAINER.run("doctor");

    assertThat(outcome.out()).contains("FAILED").doesNotContain("All checks passed");
    assertThat(outcome.exitCode()).isEqualTo(1);
  }
}
