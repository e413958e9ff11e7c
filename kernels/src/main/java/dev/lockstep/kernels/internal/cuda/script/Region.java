package dev.lockstep.kernels.internal.cuda.script;

/** Device memory whose address is needed only once the whole pass is known. */
@FunctionalInterface
interface Region {
  long address();
}
