package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.Token;
import io.infergate.gateway.sql.syntax.EmbeddedQueries;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The views that need planning, for which they are copied into the queries that read them. */
final class Views {
  /** What a name alone finds. A temporary view or table hides the others. */
  private static final String LISTING =
      """
      SELECT view_name, sql FROM duckdb_views()
      WHERE NOT internal
        AND (temporary OR database_name = current_database() AND schema_name = current_schema())
        AND lower(view_name) NOT IN (SELECT lower(table_name) FROM duckdb_tables() WHERE temporary)
      ORDER BY temporary
      """;

  private final DuckDb database;
  private final Map<String, String> definitions = new HashMap<>();

  /** Lists the views if a statement with these tokens could read one. */
  Views(DuckDb database, List<Token> statement, Predicate<List<Token>> needsPlanning) {
    this.database = database;
    if (statement.stream().noneMatch(token -> token.is("FROM"))) {
      return;
    }
    Map<String, String> all = new HashMap<>();
    database.query(LISTING).forEach(view -> all.put(fold(view.get(0)), view.get(1)));
    for (int known = -1; known < definitions.size(); ) {
      known = definitions.size();
      all.forEach(
          (name, sql) -> {
            List<Token> tokens = database.tokenize(sql);
            if (needsPlanning.test(tokens) || anyIn(tokens)) {
              definitions.put(name, sql);
            }
          });
    }
  }

  boolean anyIn(List<Token> tokens) {
    return tokens.stream().anyMatch(token -> definitions.containsKey(token.key()));
  }

  void inline(ObjectNode tree, Scope outer, Context context) {
    for (Scope.Query query : outer.queriesIn(tree)) {
      if (query.node().has("from_table")) {
        for (ObjectNode table : Trees.tables(Trees.child(query.node(), "from_table"))) {
          if (!isNamedWithSchema(table, query.node())) {
            inlineTable(table, query.scope(), context);
          }
        }
      }
    }
  }

  /** A subquery has no schema, so {@code main.v.id} would not find it. */
  private static boolean isNamedWithSchema(ObjectNode table, ObjectNode query) {
    String name = fold(table.path("table_name").asText());
    return Trees.walk(query)
        .map(Trees::names)
        .filter(names -> names.size() > 2)
        .flatMap(names -> names.subList(1, names.size() - 1).stream())
        .anyMatch(part -> fold(part).equals(name));
  }

  private void inlineTable(ObjectNode table, Scope scope, Context context) {
    String name = table.path("table_name").asText();
    String sql = definitions.get(fold(name));
    if (sql == null
        || !is(table, "BASE_TABLE")
        || !table.path("schema_name").asText().isEmpty()
        || scope.cte(table).isPresent()) {
      return;
    }
    var spans = EmbeddedQueries.in(sql, database.tokenize(sql), context.parser());
    // The reader's WITH clause must not capture the view's tables.
    if (spans.size() != 1
        || Trees.walk(spans.get(0).query()).anyMatch(node -> scope.cte(node).isPresent())) {
      return;
    }
    // This also fails for a view that reads itself.
    List<String> columns =
        new ArrayList<>(context.binder().columns(Nodes.selectAll(table), Scope.TOP));
    ObjectNode body = spans.get(0).query();
    inline(body, scope.withoutTables(), context);
    ObjectNode subquery = Nodes.subquery(body, "").set("column_name_alias", Nodes.texts(columns));
    subquery.set("sample", table.get("sample"));
    Trees.replace(
        Nodes.named(table, Trees.alias(table).isEmpty() ? name : Trees.alias(table)), subquery);
  }
}
