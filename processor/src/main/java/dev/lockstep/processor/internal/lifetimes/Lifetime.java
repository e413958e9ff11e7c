package dev.lockstep.processor.internal.lifetimes;

import dev.lockstep.processor.internal.graph.Node;
import java.util.List;

/**
 * A piece of temporary memory that is in use from instruction {@code first} to {@code last}.
 *
 * @param tensors what it holds in turn, each computed in place of the one before
 */
public record Lifetime(List<Node> tensors, int first, int last) {}
