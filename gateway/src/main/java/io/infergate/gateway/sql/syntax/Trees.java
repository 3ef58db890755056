package io.infergate.gateway.sql.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads and edits DuckDB's syntax tree. Its nodes are queries, tables and expressions. */
public final class Trees {
  private Trees() {}

  public static boolean is(JsonNode node, String type) {
    return node.path("type").asText().equals(type);
  }

  public static boolean isQuery(JsonNode node) {
    return node.has("cte_map");
  }

  public static boolean isExpression(JsonNode node) {
    return node.has("class");
  }

  public static ObjectNode child(JsonNode node, String field) {
    return (ObjectNode) node.get(field);
  }

  /** The query of a subquery, whether that is a table or an expression. */
  public static ObjectNode queryOf(JsonNode subquery) {
    return child(subquery.get("subquery"), "node");
  }

  public static String alias(JsonNode node) {
    return node.path("alias").asText();
  }

  /** A name as DuckDB compares it. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public static String functionName(JsonNode node) {
    return fold(node.path("function_name").asText());
  }

  /** The parts of a column reference. Any other node has none. */
  public static List<String> names(JsonNode column) {
    return texts(column.path("column_names"));
  }

  public static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  public static List<ObjectNode> objects(JsonNode array) {
    return array.valueStream().map(ObjectNode.class::cast).toList();
  }

  public static List<ObjectNode> items(JsonNode select) {
    return objects(select.path("select_list"));
  }

  /** A query's ORDER, LIMIT or DISTINCT clause. */
  public static Optional<ObjectNode> modifier(JsonNode query, String kind) {
    return objects(query.path("modifiers")).stream()
        .filter(modifier -> is(modifier, kind + "_MODIFIER"))
        .findFirst();
  }

  /** The nearest nodes below this part of a tree. */
  public static List<ObjectNode> children(JsonNode parent) {
    List<ObjectNode> children = new ArrayList<>();
    parent.forEach(part -> children.addAll(nodesIn(part)));
    return children;
  }

  /** The part itself if it is a node, or else its children. */
  public static List<ObjectNode> nodesIn(JsonNode part) {
    boolean isNode = isExpression(part) || isQuery(part) || part.has("sample");
    return isNode ? List.of((ObjectNode) part) : children(part);
  }

  /** A node and all below it, parents first, looking inside only those that {@code enter} picks. */
  public static Stream<ObjectNode> walk(ObjectNode root, Predicate<ObjectNode> enter) {
    List<ObjectNode> nodes = new ArrayList<>();
    collect(root, enter, nodes);
    return nodes.stream();
  }

  public static Stream<ObjectNode> walk(ObjectNode root) {
    return walk(root, node -> true);
  }

  /** As {@link #walk}, without what is inside subqueries and lambdas, where names differ. */
  public static Stream<ObjectNode> walkOwn(ObjectNode root) {
    return walk(root, node -> !isQuery(node) && !is(node, "LAMBDA"));
  }

  /** The tables of a FROM clause, from left to right. */
  public static List<ObjectNode> tables(ObjectNode from) {
    if (!is(from, "JOIN")) {
      return is(from, "EMPTY") ? List.of() : List.of(from);
    }
    return Stream.of("left", "right").flatMap(side -> tables(child(from, side)).stream()).toList();
  }

  /** The conditions that must all hold, in a list that the caller may change. */
  public static List<ObjectNode> conjuncts(JsonNode condition) {
    List<ObjectNode> conjuncts = new ArrayList<>();
    if (is(condition, "CONJUNCTION_AND")) {
      condition.get("children").forEach(child -> conjuncts.addAll(conjuncts(child)));
    } else if (condition instanceof ObjectNode only) {
      conjuncts.add(only);
    }
    return conjuncts;
  }

  /** Turns a node into another, under its own alias. The other must not contain it. */
  public static void replace(ObjectNode node, ObjectNode with) {
    String alias = alias(node);
    node.removeAll().setAll(with);
    node.put("alias", alias);
  }

  /** A node with the same children, for putting inside its own replacement. */
  public static ObjectNode shallowCopy(ObjectNode node) {
    return node.objectNode().setAll(node);
  }

  /** A text that is equal for expressions that are written alike, wherever they stand. */
  public static String fingerprint(ObjectNode expression) {
    ObjectNode copy = Nodes.named(expression.deepCopy(), "");
    walk(copy).forEach(node -> node.remove(List.of("query_location", "query_location_length")));
    return copy.toString();
  }

  private static void collect(ObjectNode node, Predicate<ObjectNode> enter, List<ObjectNode> all) {
    all.add(node);
    if (enter.test(node)) {
      children(node).forEach(child -> collect(child, enter, all));
    }
  }
}
