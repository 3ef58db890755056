package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.rewrite.Namespace.Column;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A FROM clause that grows by stages. Each stage is a subquery over all before it, which fixes the
 * order of the work. It passes every column on, and DuckDB drops those that nothing reads.
 *
 * <p>Expressions are given in the query's own qualified names, and translated here.
 */
final class Pipeline {
  private final Context context;
  private final String stageAlias;
  private ObjectNode from = Nodes.noTable();
  private Namespace namespace = Namespace.EMPTY;
  // How to read each column that is no longer under its own table's name.
  private final Map<Column, ObjectNode> moved = new HashMap<>();
  private final List<String> stageColumns = new ArrayList<>();
  private final ListMultimap<Relation, String> sideColumns = ArrayListMultimap.create();
  private final ListMultimap<Relation, ObjectNode> stagesAbove = ArrayListMultimap.create();
  private final Map<Relation, ObjectNode> producingStages = new HashMap<>();
  private final Map<Relation, String> rowNumbers = new HashMap<>();

  Pipeline(Context context) {
    this.context = context;
    this.stageAlias = context.newName();
  }

  ObjectNode from() {
    return from;
  }

  Namespace namespace() {
    return namespace;
  }

  /** Joins a table, by a copy of {@code join} with the given conditions, while seeing both. */
  void join(ObjectNode join, Namespace right, Runnable rewriteCondition) {
    translate(child(join, "right"));
    Namespace joined = namespace.join(right, join);
    namespace = namespace.plus(right);
    rewriteCondition.run();
    Trees.children(join).stream().filter(Trees::isExpression).forEach(this::translate);
    from =
        is(from, "EMPTY") ? child(join, "right") : join.put("is_implicit", false).set("left", from);
    namespace = joined;
    // A column that an outer USING has merged is found by its name.
    moved.keySet().removeIf(column -> column.relation() == null);
  }

  /** Adds a stage with one more column, and gives the way to read it. */
  ObjectNode add(ObjectNode value) {
    String name = context.newName();
    stage(List.of(Nodes.named(translated(value), name)), List.of());
    stageColumns.add(name);
    return Nodes.column(name);
  }

  /** Adds a stage that keeps the rows for which all conditions hold. */
  void filter(List<ObjectNode> conditions) {
    if (!conditions.isEmpty()) {
      stage(List.of(), conditions.stream().map(this::translated).toList());
    }
  }

  /** Adds a stage with an ORDER BY, a LIMIT or both. */
  void limit(List<ObjectNode> modifiers) {
    List<ObjectNode> translated = modifiers.stream().map(this::translated).toList();
    stage(List.of(), List.of()).set("modifiers", Nodes.array(translated));
  }

  /** Adds a stage in which a call's relation appears, with these values as its columns. */
  void produce(Namespace outputs, List<ObjectNode> values) {
    bind(outputs, values);
    namespace = namespace.plus(outputs);
    ObjectNode stage = stage(List.of(), List.of());
    for (Relation relation : outputs.relations()) {
      producingStages.put(relation, stage);
      stagesAbove.removeAll(relation);
    }
  }

  /** A copy of a condition that reads a call's columns from these values. */
  ObjectNode substitute(ObjectNode condition, Namespace outputs, List<ObjectNode> values) {
    ObjectNode copy = condition.deepCopy();
    Namespace before = namespace;
    bind(outputs, values);
    namespace = outputs;
    translate(copy);
    namespace = before;
    return copy;
  }

  /** Whether the relation is a table to which columns and filters can be added before any join. */
  boolean isSide(Relation relation) {
    return !producingStages.containsKey(relation);
  }

  /** Whether an expression reads none of the columns that stages have added. */
  boolean needsNoStage(ObjectNode expression) {
    return Trees.walk(expression)
        .flatMap(node -> Trees.names(node).stream())
        .noneMatch(stageColumns::contains);
  }

  /** Computes a value on a relation's own rows, and gives the way to read it. */
  ObjectNode addToSide(Relation relation, ObjectNode value) {
    String name = context.newName();
    ObjectNode stage = isSide(relation) ? wrapSide(relation) : producingStages.get(relation);
    requireNonNull(stage).withArray("select_list").add(Nodes.named(value.deepCopy(), name));
    for (ObjectNode above : stagesAbove.get(relation)) {
      above.withArray("select_list").add(Nodes.column(name));
    }
    sideColumns.put(relation, name);
    return Nodes.column(name);
  }

  void filterSide(Relation relation, ObjectNode condition) {
    Nodes.where(wrapSide(relation), List.of(condition));
  }

  /** A number from 0 up for each of the relation's rows, and NULL where an outer join padded it. */
  ObjectNode rowNumber(Relation relation) {
    if (!rowNumbers.containsKey(relation)) {
      ObjectNode added = addToSide(relation, newCounter());
      rowNumbers.put(relation, Trees.names(added).get(0));
    }
    return Nodes.column(requireNonNull(rowNumbers.get(relation)));
  }

  /** An expression that gives 0, 1, 2 and so on. */
  ObjectNode newCounter() {
    return Nodes.call(Internal.COUNT, Nodes.integer(context.newNumber()));
  }

  /** Makes the references in a tree read the columns where they are now. */
  void translate(ObjectNode tree) {
    translate(tree, Set.of());
  }

  private void translate(ObjectNode node, Set<String> shadowed) {
    List<String> names = Trees.names(node);
    if (!names.isEmpty() && !shadowed.contains(fold(names.get(0)))) {
      namespace
          .qualified(names)
          .ifPresent(
              found -> Trees.replace(node, Nodes.members(read(found.column()), found.members())));
      return;
    }
    Set<String> inner = new HashSet<>(shadowed);
    if (node.has("from_table")) {
      Trees.tables(child(node, "from_table")).forEach(t -> inner.add(fold(Relation.nameOf(t))));
    } else if (node.path("syntax_type").asText().equals("LAMBDA_KEYWORD")) {
      Trees.walk(child(node, "lhs")).forEach(p -> Trees.names(p).forEach(n -> inner.add(fold(n))));
    }
    Trees.children(node).forEach(child -> translate(child, inner));
  }

  private ObjectNode translated(ObjectNode tree) {
    ObjectNode copy = tree.deepCopy();
    translate(copy);
    return copy;
  }

  private ObjectNode read(Column column) {
    return moved.getOrDefault(column, column.reference()).deepCopy();
  }

  private void bind(Namespace outputs, List<ObjectNode> values) {
    for (int i = 0; i < values.size(); i++) {
      moved.put(outputs.columns().get(i), values.get(i));
    }
  }

  private ObjectNode stage(List<ObjectNode> added, List<ObjectNode> conditions) {
    List<ObjectNode> items = new ArrayList<>();
    for (Column column : namespace.columns()) {
      // Subqueries and lambdas still find a column by its name alone.
      boolean isUnique = namespace.named(column.name()).equals(List.of(column));
      String name = isUnique ? column.name() : String.join(".", column.path());
      items.add(Nodes.named(read(column), name));
      moved.put(column, Nodes.column(stageAlias, name));
    }
    stageColumns.forEach(name -> items.add(Nodes.column(name)));
    sideColumns.entries().stream()
        .filter(entry -> namespace.relations().contains(entry.getKey()))
        .forEach(entry -> items.add(Nodes.column(entry.getValue())));
    items.addAll(added);
    ObjectNode stage = Nodes.select(items.isEmpty() ? List.of(Nodes.nothing()) : items, from);
    namespace.relations().forEach(relation -> stagesAbove.put(relation, stage));
    from = Nodes.subquery(stage, stageAlias);
    return Nodes.where(stage, conditions);
  }

  /** Replaces a relation's table with a SELECT of all its columns, and gives that. */
  private ObjectNode wrapSide(Relation relation) {
    List<Column> own =
        namespace.columns().stream().filter(c -> relation.equals(c.relation())).toList();
    List<ObjectNode> items = new ArrayList<>(Namespace.items(own));
    sideColumns.get(relation).forEach(name -> items.add(Nodes.column(name)));
    ObjectNode select = Nodes.select(items, Trees.shallowCopy(relation.table()));
    Trees.replace(Nodes.named(relation.table(), relation.alias()), Nodes.subquery(select, ""));
    return select;
  }
}
