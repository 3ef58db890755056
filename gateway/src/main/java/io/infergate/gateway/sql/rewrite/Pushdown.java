package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.infergate.gateway.sql.rewrite.Namespace.Column;
import io.infergate.gateway.sql.rewrite.Namespace.Reference;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tells the subqueries, views and WITH entries that call functions what their reader needs: its
 * plain filters, which DuckDB does not move if they can fail, and whether it stops at a LIMIT.
 */
final class Pushdown {
  private final ObjectNode root;
  private final List<Scope.Query> queries;
  private final Context context;
  private final Functions functions;
  private final Set<ObjectNode> limited = Sets.newIdentityHashSet();
  private final Set<ObjectNode> stoppingEarly = Sets.newIdentityHashSet();

  Pushdown(ObjectNode root, List<Scope.Query> queries, Context context) {
    this.root = root;
    this.queries = queries;
    this.context = context;
    this.functions = context.functions();
  }

  /** Whether the query's reader may stop before its last row. */
  boolean isLimited(Scope.Query query) {
    return limited.contains(query.node());
  }

  /** Whether a query passes rows on as they come, and may be stopped before its last. */
  boolean stopsEarly(Scope.Query query) {
    return stoppingEarly.contains(query.node());
  }

  private boolean streams(ObjectNode query) {
    return Trees.modifier(query, "ORDER").isEmpty()
        && (is(query, "SET_OPERATION_NODE")
            ? query.path("setop_all").asBoolean()
                && query.get("setop_type").asText().equals("UNION")
            : functions.isRowByRow(query));
  }

  private boolean mayCall(Scope.Query query) {
    return functions.anyCall(query.node())
        || Trees.walk(query.node())
            .anyMatch(
                node ->
                    query.scope().cte(node).isPresent()
                        || Trees.functionName(node).equals(FileScans.FUNCTION));
  }

  void pushLimit(Scope.Query query) {
    boolean hasLimit = isLimited(query) || Trees.modifier(query.node(), "LIMIT").isPresent();
    if (!hasLimit || !streams(query.node()) || !mayCall(query)) {
      return;
    }
    stoppingEarly.add(query.node());
    limited.addAll(Trees.objects(query.node().path("children")));
    if (query.node().has("from_table")) {
      for (ObjectNode table : Trees.tables(child(query.node(), "from_table"))) {
        source(table, query.scope()).ifPresent(source -> limited.add(source.node()));
      }
    }
  }

  void pushFilters(Scope.Query query) {
    ObjectNode select = query.node();
    if (!select.hasNonNull("where_clause")
        || select.hasNonNull("sample")
        || Trees.tables(child(select, "from_table")).stream()
            .allMatch(table -> source(table, query.scope()).isEmpty())) {
      return;
    }
    FromClause from = new FromClause(query, context);
    for (Relation relation : from.namespace().relations()) {
      source(relation.table(), query.scope())
          .filter(source -> from.isPreserved(relation) && takesFilters(source.node()))
          .ifPresent(source -> copyFilters(select, from, relation, source));
    }
  }

  private boolean takesFilters(ObjectNode select) {
    return functions.isRowByRow(select) && Trees.modifier(select, "LIMIT").isEmpty();
  }

  private void copyFilters(
      ObjectNode select, FromClause from, Relation relation, Scope.Query source) {
    FromClause sourceFrom = new FromClause(source, context);
    SelectList.pin(source, sourceFrom, context);
    sourceFrom.qualify();
    List<ObjectNode> items = Trees.items(source.node());
    List<Column> columns = from.namespace(relation.table()).star("");
    if (items.stream().anyMatch(item -> is(item, "STAR"))) {
      return;
    }
    for (ObjectNode condition : Trees.conjuncts(select.get("where_clause"))) {
      if (isPlain(condition)
          && from.namespace().covers(condition)
          && columns.containsAll(from.namespace().mentionedIn(condition))) {
        ObjectNode copy = condition.deepCopy();
        for (ObjectNode node : Trees.walk(copy).toList()) {
          for (Reference reference : from.namespace().resolve(node)) {
            ObjectNode item = items.get(columns.indexOf(reference.column()));
            Trees.replace(node, Nodes.members(item.deepCopy(), reference.members()));
          }
        }
        if (isPlain(copy)) {
          Nodes.where(source.node(), List.of(copy));
        }
      }
    }
  }

  private boolean isPlain(ObjectNode condition) {
    return !functions.anyCall(condition)
        && Trees.walk(condition).noneMatch(node -> is(node, "LAMBDA") || is(node, "STAR"))
        && functions.isRepeatable(condition);
  }

  /** The query behind a table, if nothing else reads it. */
  private Optional<Scope.Query> source(ObjectNode table, Scope scope) {
    Optional<ObjectNode> node =
        is(table, "SUBQUERY")
            ? Optional.of(Trees.queryOf(table))
            : scope.cte(table).filter(cte -> isOnlyReader(table)).map(c -> child(c, "query_node"));
    return node.filter(found -> !table.hasNonNull("sample"))
        .flatMap(this::find)
        .filter(this::mayCall);
  }

  @SuppressWarnings("ReferenceEquality")
  private Optional<Scope.Query> find(ObjectNode node) {
    return queries.stream().filter(query -> query.node() == node).findFirst();
  }

  private boolean isOnlyReader(ObjectNode table) {
    String name = fold(table.get("table_name").asText());
    // query_table('name') reads a WITH entry too.
    return Trees.walk(root)
            .filter(
                node ->
                    fold(node.path("table_name").asText()).equals(name)
                        || Trees.functionName(node).startsWith("query"))
            .count()
        == 1;
  }
}
