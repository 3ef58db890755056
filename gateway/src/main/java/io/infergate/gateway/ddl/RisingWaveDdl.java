package io.infergate.gateway.ddl;

import static java.util.stream.Collectors.joining;

import io.infergate.gateway.flight.dialect.RisingWaveDialect;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;

/** RisingWave's statements. Their types must equal {@link RisingWaveDialect}'s. */
public final class RisingWaveDdl extends Ddl {
  private final String address;
  private final boolean token;

  public RisingWaveDdl(String address, boolean token) {
    this.address = address;
    this.token = token;
  }

  @Override
  String preamble() {
    return token
        ? "-- RisingWave cannot send a token. Its gateway needs auth.anonymous in place of auth.token.\n"
        : "";
  }

  @Override
  String create(String name, Form form) {
    Result result = form.function().result();
    return "CREATE FUNCTION IF NOT EXISTS %s\n  RETURNS %s\n  AS %s USING LINK %s%s"
        .formatted(
            signature(name, form),
            result.isRows() ? "TABLE (" + tableColumns(result.type()) + ")" : type(result.type()),
            literal(new RisingWaveDialect().prefix() + form.handler()),
            literal(address),
            // Without it, a streaming job turns a failed call's whole chunk into NULLs.
            result.isRows() ? "" : "\n  WITH (always_retry_on_network_error = true)");
  }

  @Override
  String drop(String name, Form form) {
    return "DROP FUNCTION IF EXISTS " + signature(name, form);
  }

  private static String signature(String name, Form form) {
    return identifier(name)
        + form.parameters().stream()
            .map(parameter -> type(parameter.type()))
            .collect(joining(", ", "(", ")"));
  }

  /**
   * Several columns travel as a struct and one as its bare type, so a struct of one is a column.
   */
  private static String tableColumns(SqlType type) {
    return type instanceof StructType struct && struct.members().size() > 1
        ? members(struct)
        : identifier("value") + " " + type(type);
  }

  private static String scalar(Scalar scalar) {
    return switch (scalar) {
      case TINYINT -> "SMALLINT";
      case FLOAT -> "REAL";
      case DOUBLE -> "DOUBLE PRECISION";
      case BINARY, IMAGE -> "BYTEA";
      case JSON -> "JSONB";
      case BOOLEAN, SMALLINT, INT, BIGINT, VARCHAR, DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
          scalar.sql();
    };
  }

  private static String type(SqlType type) {
    if (type instanceof Scalar scalar) {
      return scalar(scalar);
    }
    if (type instanceof ListType list) {
      return type(list.element()) + "[]";
    }
    if (type instanceof MapType map) {
      return "MAP(" + type(map.key()) + ", " + type(map.value()) + ")";
    }
    if (type instanceof StructType struct) {
      // The space keeps nested structs from ending in the operator >>.
      return "STRUCT<" + members(struct) + " >";
    }
    return type instanceof DecimalType ? "DECIMAL" : "REAL[]";
  }

  private static String members(StructType struct) {
    return struct.members().stream()
        .map(member -> identifier(member.name()) + " " + type(member.type()))
        .collect(joining(", "));
  }

  /** Names come from Java identifiers, so they hold no quote, but they may be keywords. */
  private static String identifier(String name) {
    return '"' + name + '"';
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
