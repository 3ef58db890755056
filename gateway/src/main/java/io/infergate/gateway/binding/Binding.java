package io.infergate.gateway.binding;

import io.infergate.gateway.type.SqlType;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A Java type's SQL type, and the conversions between its values and canonical ones.
 *
 * @param nullable false for a primitive
 */
record Binding(
    SqlType type, boolean nullable, UnaryOperator<Object> inward, UnaryOperator<Object> outward) {

  /** For a Java type that is the canonical form itself. */
  static Binding same(SqlType type, boolean nullable) {
    return new Binding(type, nullable, value -> value, value -> value);
  }

  @Nullable Object toJava(@Nullable Object canonical) {
    if (canonical == null && !nullable) {
      throw new IllegalArgumentException("a NULL stands where " + type.sql() + " cannot be NULL");
    }
    return canonical == null ? null : inward.apply(canonical);
  }

  @Nullable Object toCanonical(@Nullable Object value) {
    return value == null ? null : outward.apply(value);
  }
}
