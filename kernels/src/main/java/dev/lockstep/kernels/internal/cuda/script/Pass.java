package dev.lockstep.kernels.internal.cuda.script;

/** The methods of a step. */
public enum Pass {
  TRAIN,
  EVALUATE,
  PREDICT
}
