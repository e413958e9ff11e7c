package dev.lockstep.processor.internal.graph;

/** What a replica is asked to do with a batch. */
public enum Pass {
  TRAIN,
  EVALUATE,
  PREDICT
}
