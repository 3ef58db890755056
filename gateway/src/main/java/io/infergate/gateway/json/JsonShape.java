package io.infergate.gateway.json;

import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.Scalar;

/** The kind of JSON value that stands for a SQL type. */
public enum JsonShape {
  BOOLEAN,
  INTEGER,
  NUMBER,
  STRING,
  ARRAY,
  OBJECT,
  ANY;

  public static JsonShape of(SqlType type) {
    if (type instanceof Scalar scalar) {
      return switch (scalar) {
        case BOOLEAN -> BOOLEAN;
        case TINYINT, SMALLINT, INT, BIGINT -> INTEGER;
        case FLOAT, DOUBLE -> NUMBER;
        case VARCHAR, BINARY, IMAGE, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> STRING;
        case JSON -> ANY;
      };
    }
    if (type instanceof DecimalType) {
      return NUMBER;
    }
    return type instanceof ListType || type instanceof EmbeddingType ? ARRAY : OBJECT;
  }

  /** Whether the type's values are bytes, which JSON holds in base64. */
  public static boolean isBytes(SqlType type) {
    return type == Scalar.BINARY || type == Scalar.IMAGE;
  }

  /** Whether a value is a single token, whose text can stand alone. */
  public boolean isToken() {
    return this != ARRAY && this != OBJECT && this != ANY;
  }

  /** What to send for a type, in words. */
  static String describe(SqlType type) {
    return switch (of(type)) {
      case BOOLEAN -> "true or false";
      case INTEGER -> "a whole number that fits " + type.sql();
      case NUMBER -> "a number that fits " + type.sql();
      case STRING -> describeString((Scalar) type);
      case ARRAY -> "an array for " + type.sql();
      case OBJECT -> "an object for " + type.sql();
      case ANY -> "one JSON value";
    };
  }

  private static String describeString(Scalar type) {
    return switch (type) {
      case BINARY, IMAGE -> "a string of bytes in base64";
      case DATE -> "a date such as \"2024-01-31\"";
      case TIME -> "a time such as \"13:45:00\"";
      case TIMESTAMP -> "a timestamp such as \"2024-01-31T13:45:00\"";
      case TIMESTAMPTZ -> "an instant such as \"2024-01-31T13:45:00Z\"";
      default -> "a string of Unicode text";
    };
  }
}
