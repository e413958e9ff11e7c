package dev.lockstep.processor.internal.lifetimes;

import static dev.lockstep.processor.internal.fusion.Schedules.axes;
import static dev.lockstep.processor.internal.fusion.Schedules.product;
import static dev.lockstep.processor.internal.graph.Elementwise.RELU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.processor.internal.fusion.Schedules;
import dev.lockstep.processor.internal.graph.Graph;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import java.util.List;
import org.junit.jupiter.api.Test;

class LifetimesTest {
  private final Graph graph = new Graph();
  private final Node x = graph.input("x", axes(8));
  private final Node first = product(graph, x, "a");
  private final Node bent = graph.apply(RELU, first);

  @Test
  void aKernelOverwritesAnOperandThatDiesAndAProductNeverDoes() {
    Node second = product(graph, bent, "b");

    assertThat(lifetimes(second))
        .containsExactly(
            new Lifetime(List.of(first, bent), 0, 2), new Lifetime(List.of(second), 2, 3));
  }

  @Test
  void anOperandThatIsNeededLaterIsLeftAlone() {
    Node second = product(graph, bent, "b");
    Node residual = graph.add(first, second);

    assertThat(lifetimes(residual))
        .containsExactly(
            new Lifetime(List.of(first, residual), 0, 4),
            new Lifetime(List.of(bent), 1, 2),
            new Lifetime(List.of(second), 2, 3));
  }

  @Test
  void aResultOutlivesThePass() {
    assertThat(lifetimes(first, bent))
        .containsExactly(new Lifetime(List.of(first), 0, 2), new Lifetime(List.of(bent), 1, 2));
  }

  @Test
  void aResultOfAnotherSizeTakesItsOwnMemory() {
    Node sums = graph.reduce(Op.Reduction.SUM, first, List.of(0));

    assertThat(lifetimes(sums))
        .containsExactly(new Lifetime(List.of(first), 0, 1), new Lifetime(List.of(sums), 1, 2));
  }

  @Test
  void anInputIsNeverOverwritten() {
    Node result = graph.apply(RELU, x);

    assertThat(Lifetimes.of(Schedules.of(result), 10))
        .containsExactly(new Lifetime(List.of(result), 10, 11));
  }

  private static List<Lifetime> lifetimes(Node... results) {
    return Lifetimes.of(Schedules.of(results), 0);
  }
}
