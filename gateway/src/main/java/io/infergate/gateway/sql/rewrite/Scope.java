package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a query can see beyond its own FROM clause.
 *
 * @param layers entries of WITH clauses and tables of enclosing queries, the innermost first
 */
record Scope(List<ObjectNode> layers) {
  static final Scope TOP = new Scope(List.of());

  private static final String INNER = Internal.PREFIX + "inner";
  private static final List<String> SOURCES = List.of("cte_map", "from_table");

  /** A query and its scope, which includes its own WITH clause. */
  record Query(ObjectNode node, Scope scope) {}

  /** This query and all inside it, each after those that it reads. */
  List<Query> queriesIn(ObjectNode query) {
    List<Query> queries = new ArrayList<>();
    collect(query, queries);
    return queries;
  }

  /** With one more table, or entry of a WITH clause. */
  Scope plus(ObjectNode layer) {
    return is(layer, "EMPTY")
        ? this
        : new Scope(Stream.concat(Stream.of(layer), layers.stream()).toList());
  }

  Scope withoutTables() {
    return new Scope(layers.stream().filter(Scope::isCte).toList());
  }

  boolean hasTables() {
    return !layers.stream().allMatch(Scope::isCte);
  }

  /** The definition in a WITH clause that a table stands for. */
  Optional<ObjectNode> cte(ObjectNode table) {
    String name = fold(table.path("table_name").asText());
    return layers.stream()
        .filter(layer -> isCte(layer) && fold(layer.get("key").asText()).equals(name))
        .filter(layer -> table.path("schema_name").asText().isEmpty())
        .map(layer -> child(layer, "value"))
        .findFirst();
  }

  /** A query with the same columns that needs no scope. */
  ObjectNode enclose(ObjectNode query) {
    ObjectNode enclosed = query;
    for (ObjectNode layer : layers) {
      ObjectNode inner = Nodes.subquery(enclosed, INNER);
      if (isCte(layer)) {
        enclosed = Nodes.selectAll(inner);
        enclosed.withArray("/cte_map/map").add(layer);
      } else {
        enclosed = Nodes.select(List.of(Nodes.star(INNER)), Nodes.crossJoin(layer, inner));
      }
    }
    return enclosed;
  }

  private void collect(ObjectNode node, List<Query> queries) {
    if (is(node, "JOIN")) {
      collect(child(node, "left"), queries);
      Scope lateral = plus(child(node, "left"));
      lateral.collect(child(node, "right"), queries);
      for (ObjectNode condition : Trees.conjuncts(node.path("condition"))) {
        lateral.plus(child(node, "right")).collect(condition, queries);
      }
    } else if (Trees.isQuery(node)) {
      collectQuery(node, queries);
    } else {
      Trees.children(node).forEach(child -> collect(child, queries));
    }
  }

  private void collectQuery(ObjectNode query, List<Query> queries) {
    Scope own = this;
    for (ObjectNode cte : Trees.objects(query.at("/cte_map/map"))) {
      own.collect(child(cte.get("value"), "query_node"), queries);
      own = own.plus(cte);
    }
    if (is(query, "RECURSIVE_CTE_NODE")) {
      own.collect(child(query, "left"), queries);
      own.plus(firstTerm(query)).collect(child(query, "right"), queries);
      return;
    }
    Scope correlated = own;
    if (query.has("from_table")) {
      own.collect(child(query, "from_table"), queries);
      correlated = own.plus(child(query, "from_table"));
    }
    for (ObjectNode part : Trees.children(Trees.shallowCopy(query).without(SOURCES))) {
      correlated.collect(part, queries);
    }
    queries.add(new Query(query, own));
  }

  /** A recursive query reads itself with the columns of its first term. */
  private static ObjectNode firstTerm(ObjectNode recursive) {
    ObjectNode entry = recursive.objectNode().set("key", recursive.get("cte_name"));
    ObjectNode value = entry.putObject("value").put("materialized", "CTE_MATERIALIZE_DEFAULT");
    value.set("aliases", recursive.get("aliases"));
    value.set("query_node", recursive.get("left"));
    return entry;
  }

  private static boolean isCte(ObjectNode layer) {
    return layer.has("key");
  }
}
