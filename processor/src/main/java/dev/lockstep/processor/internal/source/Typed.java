package dev.lockstep.processor.internal.source;

import dev.lockstep.processor.internal.description.Expr;
import dev.lockstep.processor.internal.description.Primitive;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** An expression and its Java type, which a rejected expression lacks. */
record Typed(Expr expr, TypeMirror type) {
  boolean isRejected() {
    return type.getKind() == TypeKind.NONE;
  }

  boolean isPrimitive() {
    return type.getKind().isPrimitive();
  }

  static Primitive primitive(TypeMirror type) {
    return Primitive.valueOf(type.getKind().name());
  }
}
