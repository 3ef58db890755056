package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.regex.Pattern;

/** One table of a FROM clause. Two relations are never equal, whatever they read. */
final class Relation {
  private static final Pattern AROUND_FILE_STEM = Pattern.compile(".*[/\\\\]|\\..*");

  private final String alias;
  private final ObjectNode table;

  Relation(String alias, ObjectNode table) {
    this.alias = alias;
    this.table = table;
  }

  /** The name that qualifies a table's columns. */
  static String nameOf(ObjectNode table) {
    if (!Trees.alias(table).isEmpty()) {
      return Trees.alias(table);
    }
    if (is(table, "TABLE_FUNCTION")) {
      return Trees.functionName(table.get("function"));
    }
    String stem = AROUND_FILE_STEM.matcher(table.path("table_name").asText()).replaceAll("");
    return stem.isEmpty() ? "unnamed_subquery" : stem;
  }

  String alias() {
    return alias;
  }

  ObjectNode table() {
    return table;
  }
}
