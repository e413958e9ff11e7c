package dev.lockstep.kernels.internal.cuda.script;

/** The methods of a step. */
public enum Pass {
  TRAIN,
  /** Training, cut into a graph for each call so that each can be timed. */
  PROFILE,
  EVALUATE,
  PREDICT
}
