package dev.lockstep.tests.compiler;

import dev.lockstep.processor.internal.java.ReplicaCompiler;
import dev.lockstep.processor.internal.model.Model;
import dev.lockstep.tests.harness.Compilation;
import dev.lockstep.tests.harness.Javac;
import java.util.Map;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

class GradientsTest {
  @Property(seed = "1", tries = 80, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void randomGraphsMatchFiniteDifferences(
      @ForAll long seed,
      @ForAll @IntRange(min = 2, max = 9) int rows,
      @ForAll @IntRange(min = 1, max = 3) int replicas,
      @ForAll @IntRange(min = 1, max = 3) int threads) {
    Model model = RandomGraph.model(seed);
    String source = ReplicaCompiler.compile(model, Map.of()).sources().get(0).toString();
    Compilation compiled = Javac.compile(source).orFail();
    FiniteDifferences.check(model, compiled, rows, Steps.cpu(replicas, threads), seed);
  }
}
