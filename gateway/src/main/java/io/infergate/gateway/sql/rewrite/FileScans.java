package io.infergate.gateway.sql.rewrite;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.duckdb.Quote;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;

/**
 * Makes {@code read_blob} give many files in a chunk. By itself it gives one, on one thread, so a
 * model could neither batch nor have the next photo decoded.
 */
final class FileScans {
  static final String FUNCTION = "read_blob";

  /** A file takes one of a chunk's 2,048 slots for this many bytes, so a chunk is about 64 MiB. */
  private static final int SLOT_BYTES = 32 << 10;

  private static final String GATHERED =
      """
      SELECT %s
      FROM (SELECT file, unnest(range(least(2048, greatest(%s, 1 + file.size // %d)))) AS slot
            FROM (SELECT unnest(list(files)) AS file
                  FROM (SELECT * EXCLUDE (content) FROM original) files))
      WHERE slot = 0
      """;

  private FileScans() {}

  /** Rewrites the scans among a SELECT's tables. */
  static void gather(Scope.Query query, boolean stopsEarly, Context context) {
    for (ObjectNode table : Trees.tables(Trees.child(query.node(), "from_table"))) {
      if (Trees.functionName(table.path("function")).equals(FUNCTION)
          && !table.hasNonNull("sample")
          && Namespace.EMPTY.covers(table)) {
        gather(table, query.scope(), stopsEarly, context);
      }
    }
  }

  private static void gather(ObjectNode table, Scope scope, boolean stopsEarly, Context context) {
    ObjectNode scan = Trees.shallowCopy(table).without(List.of("column_name_alias"));
    String items =
        context.binder().columns(Nodes.selectAll(scan), scope).stream()
            .map(name -> value(name) + " AS " + Quote.name(name))
            .collect(joining(", "));
    String fewest = stopsEarly ? Quote.name(Internal.PACE) + "(" + context.newNumber() + ")" : "1";
    ObjectNode gathered =
        context.parser().parse(GATHERED.formatted(items, fewest, SLOT_BYTES)).orElseThrow();
    Trees.walk(gathered)
        .filter(n -> Trees.is(n, "BASE_TABLE"))
        .forEach(n -> Trees.replace(n, scan));
    ObjectNode subquery =
        Nodes.subquery(gathered, "").set("column_name_alias", table.get("column_name_alias"));
    Trees.replace(Nodes.named(table, Relation.nameOf(table)), subquery);
  }

  private static String value(String column) {
    return column.equals("content")
        ? Quote.name(Internal.READ_FILE) + "(file.filename)"
        : "file." + Quote.name(column);
  }
}
