package dev.lockstep.kernels;

/** A matrix product: each example has {@code positions} rows of {@code inputs} values. */
public record Product(long positions, long inputs, long units) {}
