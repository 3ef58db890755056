package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.syntax.Parser;
import io.infergate.gateway.sql.syntax.Trees;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks DuckDB for the columns of parts of one statement, without running them. */
final class Binder {
  private final DuckDb database;
  private final Parser parser;
  // Binding a file means opening it, and several steps ask about the same tables.
  private final Map<String, List<String>> known = new HashMap<>();

  /** DuckDB's complaint about a part of the statement. */
  static final class UnboundException extends SqlException {
    private static final long serialVersionUID = 1L;

    UnboundException(SqlException cause) {
      super(cause.getMessage(), cause);
    }
  }

  Binder(DuckDb database, Parser parser) {
    this.database = database;
    this.parser = parser;
  }

  /** Throws {@link UnboundException} if the query does not bind. */
  List<String> columns(ObjectNode query, Scope scope) {
    try {
      return describe(scope.withoutTables().enclose(query));
    } catch (SqlException perhapsCorrelated) {
      try {
        return describe(scope.enclose(query));
      } catch (SqlException e) {
        throw new UnboundException(e);
      }
    }
  }

  boolean binds(ObjectNode query, Scope scope) {
    try {
      return !describe(scope.withoutTables().enclose(query)).isEmpty();
    } catch (SqlException e) {
      return false;
    }
  }

  /** Binding reads the start of a file, and from a pipe those rows would be gone. */
  private static void refusePipes(ObjectNode query) {
    Trees.walk(query)
        .filter(node -> Trees.is(node, "TABLE_FUNCTION"))
        .flatMap(Trees::walk)
        .map(node -> new File(node.at("/literal/text").asText()))
        .filter(file -> !file.getPath().isEmpty() && file.exists())
        .filter(file -> !file.isFile() && !file.isDirectory())
        .findFirst()
        .ifPresent(
            pipe -> {
              throw new SqlException(pipe + " can be read only once; copy it into a table first");
            });
  }

  private List<String> describe(ObjectNode query) {
    refusePipes(query);
    return known.computeIfAbsent(
        parser.write(query), sql -> database.describe(sql).stream().map(Column::name).toList());
  }
}
