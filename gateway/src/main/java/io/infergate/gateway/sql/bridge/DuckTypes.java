package io.infergate.gateway.sql.bridge;

import static java.util.stream.Collectors.joining;

import io.infergate.gateway.sql.duckdb.Quote;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;

/** DuckDB's spelling of each type. */
final class DuckTypes {
  private DuckTypes() {}

  static String of(SqlType type) {
    if (type instanceof ListType list) {
      return of(list.element()) + "[]";
    }
    if (type instanceof MapType map) {
      return "MAP(" + of(map.key()) + ", " + of(map.value()) + ")";
    }
    if (type instanceof StructType struct) {
      return struct.members().stream()
          .map(member -> Quote.name(member.name()) + " " + of(member.type()))
          .collect(joining(", ", "STRUCT(", ")"));
    }
    return type == Scalar.BINARY || type == Scalar.IMAGE ? "BLOB" : type.sql();
  }

  /** CSV columns are BIGINT or DOUBLE, which DuckDB would not narrow. The call path does. */
  static String ofParameter(SqlType type) {
    if (type instanceof ListType list) {
      return ofParameter(list.element()) + "[]";
    }
    if (type == Scalar.TINYINT || type == Scalar.SMALLINT || type == Scalar.INT) {
      return "BIGINT";
    }
    return type == Scalar.FLOAT ? "DOUBLE" : of(type);
  }
}
