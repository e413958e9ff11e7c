package dev.lockstep.kernels;

/** A sum over examples, kept in a double, from which a loss or a metric is computed. */
public record Tally(int index) {}
