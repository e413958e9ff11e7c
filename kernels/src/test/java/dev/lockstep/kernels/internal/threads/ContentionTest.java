package dev.lockstep.kernels.internal.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The policy gets made-up times, so nothing here depends on the machine's speed. */
class ContentionTest {
  private static final long MILLISECOND = 1_000_000;

  private int core = 5;
  private final Contention contention = new Contention(2, () -> core);

  @Test
  void threadsThatMostlyWaitShareTheCallersCore() {
    job(1, 10, 3);

    assertThat(contention.sharedCore()).isEqualTo(core);
  }

  @Test
  void longWorkOrOnePauseKeepsThemApart() {
    job(100, 30, 3);
    assertThat(contention.sharedCore()).isEqualTo(Affinity.ANY);

    job(1, 1, 500);
    assertThat(contention.sharedCore()).isEqualTo(Affinity.ANY);
  }

  @Test
  void theyTryApartAgainLessAndLessOftenButAlways() {
    long[] stays = new long[8];
    for (int i = 0; i < stays.length; i++) {
      job(1, 10, 3);
      for (; contention.sharedCore() != Affinity.ANY; stays[i]++) {
        job(1, 0, 0);
      }
    }

    assertThat(stays).containsExactly(100, 200, 400, 800, 1600, 3200, 3200, 3200);
  }

  @Test
  void theyFollowACallerThatMovesOnceAndLeaveOneThatKeepsMoving() {
    job(1, 10, 3);

    core = 6;
    job(1, 0, 0);
    assertThat(contention.sharedCore()).isEqualTo(6);

    core = 5;
    job(1, 0, 0);
    assertThat(contention.sharedCore()).isEqualTo(Affinity.ANY);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aCrewHoldsALateThreadToOneCoreAndLetsItGoButNeverHoldsTheCaller() {
    String all = allowedCores();
    assumeTrue(!all.matches("\\d+"), "there is only one core");
    String[] allowed = {all, all};
    try (Crew crew = new Crew(2, index -> "crew")) {
      Barrier barrier = crew.barrier(2);
      while (allowed[1].equals(all)) {
        crew.run(
            index -> {
              allowed[index] = allowedCores();
              for (int i = 0; i < 5; i++) {
                LockSupport.parkNanos(index * 5 * MILLISECOND);
                barrier.await();
              }
            });
      }
      assertThat(allowed[0]).isEqualTo(all);
      assertThat(allowed[1]).matches("\\d+");

      while (!allowed[1].equals(all)) {
        crew.run(index -> allowed[index] = allowedCores());
      }
    }
  }

  private void job(long workMillis, int stalls, long stallMillis) {
    for (int i = 0; i < stalls; i++) {
      contention.stalled(stallMillis * MILLISECOND);
    }
    contention.finished((workMillis + stalls * stallMillis) * MILLISECOND);
  }

  private static String allowedCores() {
    try {
      return Files.readString(Path.of("/proc/thread-self/status"))
          .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
