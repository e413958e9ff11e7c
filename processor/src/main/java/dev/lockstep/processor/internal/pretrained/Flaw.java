package dev.lockstep.processor.internal.pretrained;

/** What is wrong with a file, thrown by code that knows neither its name nor the node. */
final class Flaw extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whether the file breaks ONNX's rules, rather than uses more of them than is lowered here. */
  final boolean damage;

  private Flaw(boolean damage, String reason) {
    super(reason, null, false, false);
    this.damage = damage;
  }

  static Flaw damaged(String reason) {
    return new Flaw(true, reason);
  }

  static Flaw unsupported(String feature) {
    return new Flaw(false, feature);
  }

  static void requireSound(boolean holds, String reason) {
    if (!holds) {
      throw damaged(reason);
    }
  }

  static void requireSupported(boolean holds, String feature) {
    if (!holds) {
      throw unsupported(feature);
    }
  }
}
