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

  /** A compile-time constant as javac gives it: a boxed primitive or a string. */
  static Expr literal(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? Expr.TRUE : Expr.FALSE;
    } else if (value instanceof Character character) {
      return new Expr.Whole(Primitive.INT, character);
    } else if (value instanceof Double || value instanceof Float) {
      return new Expr.Real(
          value instanceof Float ? Primitive.FLOAT : Primitive.DOUBLE,
          ((Number) value).doubleValue());
    } else if (value instanceof Number whole) {
      return new Expr.Whole(
          value instanceof Long ? Primitive.LONG : Primitive.INT, whole.longValue());
    }
    return new Expr.Text(value.toString());
  }
}
