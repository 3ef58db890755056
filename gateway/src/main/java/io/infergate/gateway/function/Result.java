package io.infergate.gateway.function;

import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.StructType;

/**
 * What a function gives for one input row.
 *
 * @param type the type of the value, or of each row; a struct's members are columns
 */
public record Result(SqlType type, Cardinality cardinality) {
  /** How many rows, and the canonical form that a body returns them in. */
  public enum Cardinality {
    /** The value itself. */
    ONE,
    /** A {@code List} of rows. */
    ROWS,
    /** A {@code Stream} of rows, too many to hold. */
    STREAM
  }

  public boolean isRows() {
    return cardinality != Cardinality.ONE;
  }

  /** The type of a column with one value per input row, in which rows are a list. */
  public SqlType columnType() {
    return isRows() ? new ListType(type, true) : type;
  }

  String sql() {
    if (!isRows()) {
      return type.sql();
    }
    return "TABLE(" + (type instanceof StructType struct ? struct.columns() : type.sql()) + ")";
  }
}
