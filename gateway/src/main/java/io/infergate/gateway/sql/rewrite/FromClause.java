package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.rewrite.Namespace.Column;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The relations and columns of one SELECT's FROM clause. */
final class FromClause {
  private static final Set<String> VIRTUAL_COLUMNS =
      Set.of("rowid", "filename", "file_index", "file_row_number");

  private final Context context;
  private final ObjectNode select;
  private final Set<String> aliases = new HashSet<>();
  private final Set<String> virtualNames = new HashSet<>();
  private final Set<Relation> padded = new HashSet<>();

  @SuppressWarnings("IdentityHashMapUsage") // Equal nodes in two places are two tables.
  private final Map<ObjectNode, Namespace> namespaces = new IdentityHashMap<>();

  /** Changes nothing. Throws {@link Binder.UnboundException} if a table does not bind. */
  FromClause(Scope.Query query, Context context) {
    this.context = context;
    this.select = query.node();
    Trees.walk(select).forEach(node -> Trees.names(node).forEach(n -> virtualNames.add(fold(n))));
    virtualNames.retainAll(VIRTUAL_COLUMNS);
    read(tree(), query.scope());
  }

  ObjectNode tree() {
    return child(select, "from_table");
  }

  Namespace namespace() {
    return namespace(tree());
  }

  /** The columns of one of the clause's tables or joins. */
  Namespace namespace(ObjectNode part) {
    return requireNonNull(namespaces.get(part));
  }

  /** Whether WHERE sees only the relation's own rows, so that it could filter them beforehand. */
  boolean isPreserved(Relation relation) {
    return !padded.contains(relation);
  }

  /** A name like {@code wanted} that no relation has yet. */
  String claimAlias(String wanted) {
    String alias = wanted;
    for (int copy = 2; !aliases.add(fold(alias)); copy++) {
      alias = wanted + copy;
    }
    return alias;
  }

  /** Gives each table its name, and qualifies the columns in ON clauses and in calls. */
  void qualify() {
    qualify(tree(), Namespace.EMPTY);
  }

  /** Turns USING SAMPLE into a sample of the only table. False if there are several. */
  boolean moveSampleToTable() {
    if (select.hasNonNull("sample") && !is(tree(), "JOIN") && !tree().hasNonNull("sample")) {
      tree().set("sample", select.remove("sample"));
    }
    return !select.hasNonNull("sample");
  }

  /** The names of a call's columns, given the aliases that follow it. */
  static List<String> columnNames(UdfCall call, List<String> aliases) {
    List<String> own = call.columns();
    if (!aliases.isEmpty() && aliases.size() != own.size()) {
      throw new SqlException(
          "%s gives %d column%s (%s) but has %d alias%s"
              .formatted(
                  call.form().name(),
                  own.size(),
                  own.size() == 1 ? "" : "s",
                  String.join(", ", own),
                  aliases.size(),
                  aliases.size() == 1 ? "" : "es"));
    }
    Set<String> seen = new HashSet<>();
    for (String alias : aliases) {
      if (!seen.add(fold(alias))) {
        throw new SqlException(call.form().name() + " has the alias " + alias + " twice");
      }
    }
    return aliases.isEmpty() ? own : aliases;
  }

  private Namespace read(ObjectNode part, Scope scope) {
    Namespace namespace;
    if (is(part, "JOIN")) {
      Namespace left = read(child(part, "left"), scope);
      Namespace right = read(child(part, "right"), scope.plus(child(part, "left")));
      JoinKind kind = JoinKind.of(part);
      padded.addAll(kind == JoinKind.OTHER ? left.relations() : Set.of());
      padded.addAll(kind == JoinKind.INNER ? Set.of() : right.relations());
      namespace = left.join(right, part);
    } else {
      namespace = is(part, "EMPTY") ? Namespace.EMPTY : readTable(part, scope);
    }
    namespaces.put(part, namespace);
    return namespace;
  }

  private Namespace readTable(ObjectNode table, Scope scope) {
    Relation relation = new Relation(claimAlias(Relation.nameOf(table)), table);
    List<String> names =
        context
            .functions()
            .tableCall(table)
            .map(call -> columnNames(call, Trees.texts(table.path("column_name_alias"))))
            .orElseGet(() -> context.binder().columns(Nodes.selectAll(table), scope));
    List<Column> columns = new ArrayList<>();
    names.forEach(name -> columns.add(new Column(relation, name, false)));
    for (String name : virtualNames) {
      ObjectNode probe = Nodes.select(List.of(Nodes.column(name)), table);
      if (columns.stream().noneMatch(c -> c.isNamed(name))
          && context.binder().binds(probe, scope)) {
        columns.add(new Column(relation, name, true));
      }
    }
    return new Namespace(columns, columns);
  }

  private void qualify(ObjectNode part, Namespace before) {
    if (is(part, "JOIN")) {
      Namespace left = namespace(child(part, "left"));
      qualify(child(part, "left"), before);
      qualify(child(part, "right"), before.plus(left));
      Trees.conjuncts(part.path("condition"))
          .forEach(left.plus(namespace(child(part, "right")))::qualify);
      return;
    }
    for (Relation relation : namespace(part).relations()) {
      if (!relation.alias().equals(part.path("table_name").asText())) {
        Nodes.named(part, relation.alias());
      }
    }
    context
        .functions()
        .tableCall(part)
        .ifPresent(call -> call.arguments().forEach(before::qualify));
  }
}
