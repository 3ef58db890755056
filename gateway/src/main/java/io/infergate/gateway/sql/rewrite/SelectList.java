package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.alias;
import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.rewrite.Namespace.Column;
import io.infergate.gateway.sql.syntax.AliasLists;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Pins down a select list's columns and their names, so that the FROM clause can change. */
final class SelectList {
  private SelectList() {}

  /** Spells out each {@code *}, and names each item but those that are a call with columns. */
  static void pin(Scope.Query query, FromClause from, Context context) {
    List<ObjectNode> items = new ArrayList<>();
    for (ObjectNode item : Trees.items(query.node())) {
      if (isPlainStar(item)) {
        items.addAll(expand(item, query, from, context));
      } else if (filteredStar(item).isPresent()) {
        items.addAll(expandFiltered(item, query, from, context));
      } else {
        name(item, from.namespace(), context);
        items.add(item);
      }
    }
    query.node().set("select_list", Nodes.array(items));
    for (ObjectNode clause : Trees.children(query.node())) {
      if (Trees.isExpression(clause)) {
        Trees.walkOwn(clause)
            .filter(node -> node.path("columns").asBoolean())
            .filter(node -> node.has("query_location") && !isOrderByAll(node, query.node()))
            .forEach(star -> pinPattern(star, query, from, context));
      }
    }
  }

  /** Names the items that have a subquery, while it is still as the user wrote it. */
  static void nameSubqueries(ObjectNode query, Context context) {
    for (ObjectNode item : Trees.items(query)) {
      if (alias(item).isEmpty() && !isStarred(item) && Trees.walk(item).anyMatch(Trees::isQuery)) {
        Nodes.named(item, AliasLists.restore(context.parser().writeExpression(item)));
      }
    }
  }

  /** Undoes {@code x AS x} where a subquery reads x: DuckDB would not see that it is grouped. */
  static void unpinForSubqueries(ObjectNode select) {
    List<List<String>> read =
        Functions.outputs(select).stream()
            .flatMap(Trees::walkOwn)
            .filter(Trees::isQuery)
            .flatMap(Trees::walk)
            .map(Trees::names)
            .filter(names -> !names.isEmpty())
            .toList();
    for (ObjectNode item : Trees.items(select)) {
      List<String> own = Trees.names(item);
      if (!own.isEmpty()
          && own.get(own.size() - 1).equals(alias(item))
          && read.stream().anyMatch(names -> fold(names.get(0)).equals(fold(alias(item))))) {
        Nodes.named(item, "");
      }
    }
  }

  /** Whether a star makes the item into columns that have its columns' names. */
  private static boolean isStarred(ObjectNode item) {
    return Trees.walk(item, node -> !Trees.isQuery(node) && !is(node, "OPERATOR_UNPACK"))
        .anyMatch(node -> is(node, "STAR"));
  }

  /** The star of {@code * LIKE 'a%'} and its kin. */
  private static Optional<ObjectNode> filteredStar(ObjectNode item) {
    if (is(item, "OPERATOR_NOT")) {
      return filteredStar(Trees.children(item).get(0));
    }
    return item.path("arguments").size() > 1 && isPlainStar(item.at("/arguments/0/expression"))
        ? Optional.of(child(item.at("/arguments/0"), "expression"))
        : Optional.empty();
  }

  private static List<ObjectNode> expandFiltered(
      ObjectNode item, Scope.Query query, FromClause from, Context context) {
    List<String> matched = columnsOf(Nodes.named(item.deepCopy(), ""), query, from, context);
    List<ObjectNode> items =
        expand(filteredStar(item).orElseThrow(), query, from, context).stream()
            .filter(column -> matched.contains(alias(column)))
            .toList();
    if (items.size() != matched.size()) {
      // The members of a struct, to which planning adds none.
      return List.of(item);
    }
    if (!alias(item).isEmpty()) {
      Iterator<String> names = columnsOf(item, query, from, context).iterator();
      items.forEach(column -> Nodes.named(column, names.next()));
    }
    return items;
  }

  private static List<String> columnsOf(
      ObjectNode item, Scope.Query query, FromClause from, Context context) {
    return context.binder().columns(Nodes.select(List.of(item), from.tree()), query.scope());
  }

  private static boolean isPlainStar(JsonNode item) {
    return is(item, "STAR") && !item.path("columns").asBoolean();
  }

  private static boolean isOrderByAll(ObjectNode star, ObjectNode select) {
    return !star.hasNonNull("expr") && Trees.children(select.get("modifiers")).contains(star);
  }

  private static void name(ObjectNode item, Namespace namespace, Context context) {
    boolean namesItself =
        isStarred(item) || context.functions().call(item).filter(Expansion::hasColumns).isPresent();
    if (!alias(item).isEmpty() || namesItself) {
      return;
    }
    List<String> names = Trees.names(item);
    if (names.isEmpty()) {
      Nodes.named(item, context.parser().writeExpression(item));
    } else {
      String name =
          namespace.resolve(item).stream()
              .filter(reference -> reference.members().isEmpty())
              .map(reference -> reference.column().name())
              .findFirst()
              .orElse(names.get(names.size() - 1));
      Nodes.named(item, name);
    }
  }

  private static List<ObjectNode> expand(
      ObjectNode star, Scope.Query query, FromClause from, Context context) {
    List<Column> columns = from.namespace().star(star.path("relation_name").asText());
    if (columns.isEmpty()) {
      // The members of a struct, or a mistake for DuckDB to report.
      return List.of(star);
    }
    check(star, query, from, context);
    List<ObjectNode> items = new ArrayList<>();
    for (Column column : columns) {
      if (Trees.texts(star.path("exclude_list")).stream().anyMatch(column::isNamed)
          || star.path("qualified_exclude_list").valueStream().anyMatch(n -> names(n, column))) {
        continue;
      }
      ObjectNode item = column.reference();
      String name = column.name();
      for (JsonNode replacement : star.path("replace_list")) {
        if (column.isNamed(replacement.get("key").asText())) {
          item = child(replacement, "value").deepCopy();
        }
      }
      for (JsonNode renaming : star.path("rename_list")) {
        name = names(renaming.get("key"), column) ? renaming.get("value").asText() : name;
      }
      items.add(Nodes.named(item, name));
    }
    return items;
  }

  /** Has DuckDB check the names after EXCLUDE, REPLACE and RENAME. */
  private static void check(ObjectNode star, Scope.Query query, FromClause from, Context context) {
    ObjectNode checked = star.deepCopy();
    Trees.objects(checked.path("replace_list"))
        .forEach(entry -> entry.set("value", Nodes.nothing()));
    if (Stream.of("exclude_list", "qualified_exclude_list", "replace_list", "rename_list")
        .anyMatch(list -> !star.path(list).isEmpty())) {
      ObjectNode probe = Nodes.select(List.of(checked, Nodes.nothing()), from.tree());
      var unused = context.binder().columns(probe, query.scope());
    }
  }

  private static boolean names(JsonNode qualifiedName, Column column) {
    String table = qualifiedName.get("table").asText();
    return column.isNamed(qualifiedName.get("column").asText())
        && (table.isEmpty() || column.isIn(table));
  }

  /** Makes {@code COLUMNS(...)} list the columns that it matches now, and so none added later. */
  private static void pinPattern(
      ObjectNode star, Scope.Query query, FromClause from, Context context) {
    List<String> matched = columnsOf(Nodes.named(star.deepCopy(), ""), query, from, context);
    ObjectNode list = Nodes.call("list_value", matched.stream().map(Nodes::text).toList());
    Trees.replace(star, Nodes.star("").put("columns", true).set("expr", list));
  }

  /** The item that a name alone refers to, if it is no column. */
  static List<ObjectNode> aliased(ObjectNode node, List<ObjectNode> items, Namespace namespace) {
    List<String> names = Trees.names(node);
    return names.isEmpty() || !namespace.resolve(node).isEmpty()
        ? List.of()
        : items.stream().filter(item -> fold(alias(item)).equals(fold(names.get(0)))).toList();
  }
}
