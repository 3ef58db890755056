package io.infergate.gateway.ddl;

import static java.util.stream.Collectors.joining;

import io.infergate.gateway.flight.dialect.DatabendDialect;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** Databend's statements. Their types must equal {@link DatabendDialect}'s at every depth. */
public final class DatabendDdl extends Ddl {
  private static final String PLACEHOLDER = "<token>";
  private static final Pattern RESERVED =
      Pattern.compile(
          """
          all|analyze|and|anti|any|array|as|asc|asof|attach|between|block|both|case|cast|\
          connection|create|cross|current_timestamp|desc|distinct|do|else|end|except|false|for|\
          format|from|full|function|grant|group|having|identifier|ignore_result|in|inner|\
          intersect|into|is|join|lateral|leading|left|like|limit|masking|natural|not|\
          notification|null|of|offset|on|or|order|over|partition|pipe|pivot|policy|procedure|\
          properties|qualify|range|right|rows|sample|select|semi|sequence|set|share|shares|\
          some|stage|stream|task|then|to|trailing|true|udf|union|unpivot|using|when|where|\
          window|with""");

  private final String address;
  private final boolean token;

  public DatabendDdl(String address, boolean token) {
    this.address = address;
    this.token = token;
  }

  @Override
  String preamble() {
    return token ? "-- Replace each " + PLACEHOLDER + " with the gateway's auth.token.\n" : "";
  }

  @Override
  String create(String name, Form form) {
    SqlFunction function = form.function();
    return "CREATE OR REPLACE FUNCTION %s (%s)\n  RETURNS %s\n  LANGUAGE java %s HANDLER = %s%s ADDRESS = %s%s"
        .formatted(
            functionName(name),
            form.parameters().stream()
                .map(parameter -> type(parameter.type()))
                .collect(joining(", ")),
            type(function.result().columnType()),
            function.traits().deterministic() ? "IMMUTABLE" : "VOLATILE",
            literal(form.handler()),
            token ? " HEADERS = ('authorization' = 'Bearer " + PLACEHOLDER + "')" : "",
            literal(address),
            function.description().isEmpty()
                ? ""
                : "\n  DESC = " + literal(function.description()));
  }

  @Override
  String drop(String name, Form form) {
    return "DROP FUNCTION IF EXISTS " + functionName(name);
  }

  private static String scalar(Scalar scalar) {
    return switch (scalar) {
      case JSON -> "VARIANT";
      case TIME -> "VARCHAR";
      case TIMESTAMPTZ -> "TIMESTAMP";
      case BOOLEAN,
          TINYINT,
          SMALLINT,
          INT,
          BIGINT,
          FLOAT,
          DOUBLE,
          VARCHAR,
          BINARY,
          IMAGE,
          DATE,
          TIMESTAMP ->
          scalar.sql();
    };
  }

  private static String type(SqlType type) {
    if (type instanceof Scalar scalar) {
      return scalar(scalar);
    }
    if (type instanceof DecimalType) {
      return type.sql();
    }
    if (type instanceof ListType list) {
      return "ARRAY(" + nested(list.element(), list.nullableElements()) + ")";
    }
    if (type instanceof MapType map) {
      return "MAP(" + nested(map.key(), false) + ", " + nested(map.value(), true) + ")";
    }
    if (type instanceof StructType struct) {
      return struct.members().stream()
          .map(member -> identifier(member.name()) + " " + nested(member.type(), member.nullable()))
          .collect(joining(", ", "TUPLE(", ")"));
    }
    OptionalInt length = DatabendDialect.vectorLength(type);
    return length.isPresent() ? "VECTOR(" + length.getAsInt() + ")" : "ARRAY(FLOAT)";
  }

  /** Unlike a top-level type, a nested one is NOT NULL unless marked. */
  private static String nested(SqlType type, boolean nullable) {
    return type(type) + (nullable ? " NULL" : "");
  }

  /** Databend keeps the quotes as part of a function's name, so only a reserved word gets them. */
  private static String functionName(String name) {
    return RESERVED.matcher(name).matches() ? identifier(name) : name;
  }

  /** Names come from Java identifiers, so they hold no quote, but they may be keywords. */
  private static String identifier(String name) {
    return "`" + name + "`";
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'";
  }
}
