package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.fold;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of some joined tables.
 *
 * @param columns all that can be named
 * @param unqualified those that a name alone finds, in the order of {@code *}
 */
record Namespace(List<Column> columns, List<Column> unqualified) {
  static final Namespace EMPTY = new Namespace(List.of(), List.of());

  /**
   * A column.
   *
   * @param relation null for the column that an outer join's USING merges from both sides
   * @param isVirtual whether {@code *} leaves it out, like {@code rowid}
   */
  record Column(@Nullable Relation relation, String name, boolean isVirtual) {
    List<String> path() {
      return relation == null ? List.of(name) : List.of(relation.alias(), name);
    }

    ObjectNode reference() {
      return Nodes.column(path());
    }

    boolean isNamed(String other) {
      return fold(name).equals(fold(other));
    }

    boolean isIn(String alias) {
      return relation != null && fold(relation.alias()).equals(fold(alias));
    }
  }

  /** A column, and the way into it if it is a struct. */
  record Reference(Column column, List<String> members) {}

  Namespace plus(Namespace right) {
    return new Namespace(concat(columns, right.columns), concat(unqualified, right.unqualified));
  }

  /** The columns that a join of these with {@code right} gives. */
  Namespace join(Namespace right, ObjectNode join) {
    String type = join.get("join_type").asText();
    if (type.equals("SEMI") || type.equals("ANTI")) {
      return this;
    }
    boolean isNatural = join.get("ref_type").asText().equals("NATURAL");
    List<String> using = Trees.texts(join.path("using_columns"));
    List<Column> all = concat(columns, right.columns);
    List<Column> found = concat(unqualified, right.unqualified);
    for (Column left : unqualified) {
      List<Column> twins = right.named(left.name);
      if (!twins.isEmpty()
          && (isNatural ? !left.isVirtual : using.stream().anyMatch(left::isNamed))) {
        found.removeAll(twins);
        if (!type.equals("INNER") && !type.equals("LEFT")) {
          Column merged = new Column(null, left.name, false);
          found.set(found.indexOf(left), merged);
          all.remove(merged);
          all.add(merged);
        }
      }
    }
    return new Namespace(all, found);
  }

  Set<Relation> relations() {
    return columns.stream().map(Column::relation).filter(Objects::nonNull).collect(toSet());
  }

  /** What {@code *} gives, or {@code alias.*} if that is not empty. */
  List<Column> star(String alias) {
    Stream<Column> listed =
        alias.isEmpty() ? unqualified.stream() : columns.stream().filter(c -> c.isIn(alias));
    return listed.filter(column -> !column.isVirtual).toList();
  }

  List<Column> named(String name) {
    return unqualified.stream().filter(column -> column.isNamed(name)).toList();
  }

  /** What a reference that names its table stands for, with or without a schema before it. */
  Optional<Reference> qualified(List<String> names) {
    for (int table = 0; table < Math.min(3, names.size() - 1); table++) {
      for (Column column : columns) {
        if (column.isIn(names.get(table)) && column.isNamed(names.get(table + 1))) {
          return Optional.of(new Reference(column, names.subList(table + 2, names.size())));
        }
      }
      if (!named(names.get(0)).isEmpty()) {
        break;
      }
    }
    return Optional.empty();
  }

  /** All that a node may refer to: nothing unless it is a column, and more if it is ambiguous. */
  List<Reference> resolve(ObjectNode node) {
    List<String> names = Trees.names(node);
    if (names.isEmpty()) {
      return List.of();
    }
    List<String> members = names.subList(1, names.size());
    return qualified(names)
        .map(List::of)
        .orElseGet(() -> named(names.get(0)).stream().map(c -> new Reference(c, members)).toList());
  }

  /** The columns that an expression may read, in its subqueries too. */
  Set<Column> mentionedIn(ObjectNode expression) {
    return Trees.walk(expression)
        .flatMap(node -> resolve(node).stream())
        .map(Reference::column)
        .collect(toSet());
  }

  /** Whether the expression reads these columns and no others. */
  boolean covers(ObjectNode expression) {
    return Trees.walk(expression)
        .allMatch(node -> !Trees.is(node, "COLUMN_REF") || resolve(node).size() == 1);
  }

  /** Names the table in each of the expression's own references to these columns. */
  void qualify(ObjectNode expression) {
    qualify(expression, name -> false);
  }

  /** As {@link #qualify(ObjectNode)}, but for names that mean something else here. */
  void qualify(ObjectNode expression, Predicate<String> isTaken) {
    for (ObjectNode node : Trees.walkOwn(expression).toList()) {
      List<String> names = Trees.names(node);
      if (names.isEmpty() || (names.size() == 1 && isTaken.test(fold(names.get(0))))) {
        continue;
      }
      List<Reference> found = resolve(node);
      if (found.size() > 1) {
        throw ambiguous(names.get(0), found);
      }
      if (found.size() == 1) {
        Trees.replace(node, Nodes.column(concat(found.get(0).column.path(), found.get(0).members)));
      } else if (names.size() == 1 && !star(names.get(0)).isEmpty()) {
        Trees.replace(node, Nodes.struct(items(star(names.get(0)))));
      }
    }
  }

  static List<ObjectNode> items(List<Column> columns) {
    return columns.stream().map(column -> Nodes.named(column.reference(), column.name)).toList();
  }

  private static SqlException ambiguous(String name, List<Reference> found) {
    String choices =
        found.stream().map(one -> String.join(".", one.column.path())).collect(joining(" or "));
    return new SqlException("the name \"%s\" is ambiguous; write %s".formatted(name, choices));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
