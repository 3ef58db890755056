package io.infergate.gateway.sql.bridge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.Quote;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.List;

/**
 * Lets DuckDB itself bind a call in FROM, as it must for a stored view. Planned queries do without
 * these macros, which do not stream.
 */
public final class TableMacros {
  private TableMacros() {}

  /** Whether a function gives rows or columns, and so can stand in FROM. */
  public static boolean exists(SqlFunction function) {
    return function.result().isRows() || function.result().type() instanceof StructType;
  }

  /** A record's members, or else one column with the function's name. */
  public static List<String> columns(Form form) {
    return form.function().result().type() instanceof StructType record
        ? record.members().stream().map(Member::name).toList()
        : List.of(form.function().name());
  }

  static void create(Catalogue catalogue, DuckDb database) {
    catalogue.forms().stream()
        .filter(form -> exists(form.function()))
        .collect(groupingBy(Form::name))
        .forEach(
            (name, forms) ->
                database.query(
                    "CREATE TEMPORARY MACRO "
                        + Quote.name(name)
                        + forms.stream().map(TableMacros::overload).collect(joining(", "))));
  }

  private static String overload(Form form) {
    String parameters =
        form.parameters().stream().map(one -> Quote.name(one.name())).collect(joining(", "));
    String call = Quote.name(Internal.call(form)) + "(" + parameters + ")";
    String row = Quote.name(Internal.PREFIX + "row");
    boolean isRecord = form.function().result().type() instanceof StructType;
    return "(%s) AS TABLE (SELECT %s FROM (SELECT %s AS %s))"
        .formatted(
            parameters,
            isRecord ? row + ".*" : row + " AS " + Quote.name(columns(form).get(0)),
            form.function().result().isRows() ? "unnest(" + call + ")" : call,
            row);
  }
}
