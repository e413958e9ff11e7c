package dev.lockstep.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ScratchTest {
  private record Use(Buffer buffer, int first, int last) {
    long end() {
      return buffer.offset() + buffer.count(3);
    }
  }

  @Property(seed = "1")
  void tensorsThatLiveTogetherNeverOverlap(@ForAll long seed) {
    Random random = new Random(seed);
    Scratch scratch = new Scratch();
    List<Use> uses = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      int first = random.nextInt(20);
      int last = first + random.nextInt(8);
      Buffer buffer = new Buffer("", random.nextBoolean(), 1 + random.nextInt(500));
      uses.add(new Use(scratch.add(buffer, first, last), first, last));
    }
    long end = scratch.place(128, 3);
    for (Use a : uses) {
      assertThat(a.buffer.offset()).isBetween(128L, end - a.buffer.count(3));
      assertThat(uses)
          .filteredOn(b -> !b.equals(a) && a.first <= b.last && b.first <= a.last)
          .allMatch(b -> a.end() <= b.buffer.offset() || b.end() <= a.buffer.offset());
    }
  }

  @Example
  void aChainNeedsRoomForTwoOfItsLinks() {
    Scratch scratch = new Scratch();
    for (int time = 0; time < 50; time++) {
      scratch.add(new Buffer("", false, 640), time, time + 1);
    }
    assertThat(scratch.place(0, 1)).isEqualTo(2 * 640);
  }
}
