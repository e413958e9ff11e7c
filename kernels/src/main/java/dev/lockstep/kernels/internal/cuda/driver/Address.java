package dev.lockstep.kernels.internal.cuda.driver;

import org.bytedeco.javacpp.Pointer;

/** Memory that the garbage collector does not own, in the form that the bindings take. */
public final class Address extends Pointer {
  public Address(long value) {
    this.address = value;
  }

  /** Points somewhere else, so that a step need not allocate. */
  public Address at(long value) {
    this.address = value;
    return this;
  }
}
