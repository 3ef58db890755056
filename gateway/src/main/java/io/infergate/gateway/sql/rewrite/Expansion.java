package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.alias;
import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.bridge.TableMacros;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.syntax.AliasLists;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Moves the calls that give rows or columns into a SELECT's FROM clause, which defines what they
 * mean: {@code SELECT id, f(x) FROM t WHERE a > 1} is {@code SELECT id, f.a, f.b FROM t, f(t.x)
 * WHERE a > 1}. The result has only public names, and DuckDB can run it as it is.
 */
final class Expansion {
  private record Lateral(String alias, List<String> columns) {
    ObjectNode column(int index) {
      return Nodes.column(alias, columns.get(index));
    }
  }

  private static final String UNCERTAIN =
      "under CASE, COALESCE, OR, a macro or a test that NULL can pass";

  private final ObjectNode select;
  private final Functions functions;
  private final NeededCalls needed;
  private final FromClause from;
  private final Namespace input;
  private final List<ObjectNode> items = new ArrayList<>();
  private final Map<String, Lateral> lateralsByCall = new HashMap<>();
  private final Set<Lateral> listed = new HashSet<>();

  private Expansion(Scope.Query query, Context context) {
    this.select = query.node();
    this.functions = context.functions();
    this.needed = new NeededCalls(functions);
    this.from = new FromClause(query, context);
    this.input = from.namespace();
    SelectList.pin(query, from, context);
  }

  /** Whether it changed the query. */
  static boolean apply(Scope.Query query, Context context) {
    if (!is(query.node(), "SELECT_NODE")) {
      return false;
    }
    Trees.walkOwn(child(query.node(), "from_table"))
        .forEach(table -> check(table, context.functions()));
    boolean changes = isNeeded(query.node(), context.functions());
    if (changes) {
      new Expansion(query, context).run();
    }
    return changes;
  }

  /** Whether a call that is a whole item of the select list names its own columns. */
  static boolean hasColumns(UdfCall call) {
    return TableMacros.exists(call.function());
  }

  private static void check(ObjectNode table, Functions functions) {
    for (ObjectNode condition : Trees.conjuncts(table.path("condition"))) {
      Optional<UdfCall> call = rowCalls(condition, functions).findFirst();
      if (call.isPresent()) {
        throw misplaced(call.get(), "in ON");
      }
    }
    Optional<UdfCall> call = functions.tableCall(table);
    if (call.isPresent()) {
      var unused = FromClause.columnNames(call.get(), Trees.texts(table.path("column_name_alias")));
      if (table.path("with_ordinality").asText().equals("WITH_ORDINALITY")) {
        throw new SqlException(call.get().form().name() + " cannot be called WITH ORDINALITY");
      }
    }
  }

  private static boolean isNeeded(ObjectNode select, Functions functions) {
    return Trees.items(select).stream()
            .anyMatch(
                item ->
                    AliasLists.decode(alias(item)).isPresent()
                        || functions.call(item).filter(Expansion::hasColumns).isPresent())
        || Trees.children(select).stream()
            .filter(Trees::isExpression)
            .anyMatch(expression -> rowCalls(expression, functions).findAny().isPresent());
  }

  private static Stream<UdfCall> rowCalls(ObjectNode expression, Functions functions) {
    return Trees.walkOwn(expression)
        .flatMap(node -> functions.call(node).stream())
        .filter(call -> call.result().isRows());
  }

  private void run() {
    from.qualify();
    if (!from.moveSampleToTable()) {
      throw new SqlException("take the sample of a join in a subquery, and call functions on that");
    }
    for (ObjectNode item : Trees.items(select)) {
      // A select list never sees its own columns in place of the input's.
      input.qualify(item);
      addItem(item);
    }
    select.set("select_list", Nodes.array(items));
    noteCallsInFrom();
    for (String clause : List.of("select_list", "group_expressions")) {
      Trees.nodesIn(select.path(clause)).forEach(value -> joinAll(needed.inValue(value)));
    }
    Trees.nodesIn(select.path("where_clause")).forEach(where -> joinAll(needed.inCondition(where)));
    for (String clause : List.of("having", "qualify", "modifiers")) {
      for (ObjectNode expression : Trees.nodesIn(select.path(clause))) {
        readJoined(expression, "in HAVING, QUALIFY, ORDER BY or DISTINCT ON alone");
      }
    }
    for (ObjectNode clause : Trees.children(select)) {
      if (Trees.isExpression(clause)) {
        readJoined(clause, UNCERTAIN);
      }
    }
    SelectList.unpinForSubqueries(select);
  }

  private void noteCallsInFrom() {
    for (ObjectNode table : Trees.tables(child(select, "from_table"))) {
      List<String> columns = input.star(alias(table)).stream().map(Namespace.Column::name).toList();
      if (functions.tableCall(table).isPresent() && !columns.isEmpty()) {
        lateralsByCall.putIfAbsent(
            Trees.fingerprint(child(table, "function")), new Lateral(alias(table), columns));
      }
    }
  }

  private void addItem(ObjectNode item) {
    Optional<List<String>> aliases = AliasLists.decode(alias(item));
    Optional<UdfCall> found = functions.call(item);
    if (found.isEmpty() && aliases.isPresent()) {
      throw new SqlException("a list of aliases must follow a call that is a whole select item");
    }
    if (found.isEmpty() || !hasColumns(found.get())) {
      aliases.ifPresent(
          list -> item.put("alias", FromClause.columnNames(found.get(), list).get(0)));
      items.add(item);
      return;
    }
    UdfCall call = found.get();
    List<String> names =
        FromClause.columnNames(call, aliases.orElse(namesUnder(alias(item), call)));
    boolean inPlace =
        !call.result().isRows()
            && functions.isRepeatable(item)
            && (!functions.isPerRow(item) || followsGrouping(names));
    Lateral lateral = inPlace ? null : listedLateral(item, call, names);
    for (int i = 0; i < names.size(); i++) {
      ObjectNode column =
          lateral == null
              ? Nodes.member(Nodes.named(item.deepCopy(), ""), call.columns().get(i))
              : lateral.column(i);
      items.add(Nodes.named(column, names.get(i)));
    }
  }

  /** Whether the query makes groups, and not by these columns. */
  private boolean followsGrouping(List<String> columns) {
    List<String> keys =
        Trees.nodesIn(select.path("group_expressions")).stream()
            .flatMap(key -> Trees.names(key).stream())
            .map(Trees::fold)
            .toList();
    return functions.aggregates(select)
        && !select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")
        && !columns.stream().map(Trees::fold).allMatch(keys::contains);
  }

  /** One alias names a single column, and is a prefix for several. */
  private static List<String> namesUnder(String alias, UdfCall call) {
    if (alias.isEmpty() || call.columns().size() == 1) {
      return alias.isEmpty() ? List.of() : List.of(alias);
    }
    return call.columns().stream().map(column -> alias + "_" + column).toList();
  }

  /** Each item has rows of its own, so two that are alike still give every pair. */
  private Lateral listedLateral(ObjectNode item, UdfCall call, List<String> names) {
    String fingerprint = prepare(item, call);
    Lateral lateral = lateralsByCall.get(fingerprint);
    if (lateral == null || listed.contains(lateral)) {
      lateral = join(item, call, new Lateral(from.claimAlias(call.form().name()), names));
      lateralsByCall.putIfAbsent(fingerprint, lateral);
    }
    listed.add(lateral);
    return lateral;
  }

  private void joinAll(List<ObjectNode> calls) {
    for (ObjectNode node : calls) {
      UdfCall call = functions.call(node).orElseThrow();
      String fingerprint = prepare(node, call);
      Lateral lateral = lateralsByCall.get(fingerprint);
      if (lateral == null) {
        String alias = from.claimAlias(call.form().name());
        // Names that no column of the user's is likely to have.
        List<String> names = call.columns().stream().map(column -> alias + "." + column).toList();
        lateral = join(node, call, new Lateral(alias, names));
        lateralsByCall.put(fingerprint, lateral);
      }
      read(node, call, lateral);
    }
  }

  /** A call inside an expression stands for the current row of the first call like it. */
  private void readJoined(ObjectNode node, String place) {
    if (Trees.isQuery(node) || is(node, "LAMBDA")) {
      return;
    }
    UdfCall call = functions.call(node).filter(one -> one.result().isRows()).orElse(null);
    if (call == null) {
      Trees.children(node).forEach(child -> readJoined(child, place));
      return;
    }
    Lateral lateral = lateralsByCall.get(prepare(node, call));
    if (lateral == null) {
      throw misplaced(call, place);
    }
    read(node, call, lateral);
  }

  private static void read(ObjectNode node, UdfCall call, Lateral lateral) {
    List<ObjectNode> members = new ArrayList<>();
    for (String name : call.columns()) {
      members.add(Nodes.named(lateral.column(members.size()), name));
    }
    boolean isRecord = call.result().type() instanceof StructType;
    Trees.replace(node, isRecord ? Nodes.struct(members) : members.get(0));
  }

  /** Makes the arguments mean in FROM what they meant in place. Gives the call's fingerprint. */
  private String prepare(ObjectNode node, UdfCall call) {
    for (ObjectNode argument : call.arguments()) {
      inlineAliases(argument, items);
      input.qualify(argument);
      joinAll(needed.inValue(argument));
      readJoined(argument, UNCERTAIN);
    }
    return Trees.fingerprint(node);
  }

  private void inlineAliases(ObjectNode expression, List<ObjectNode> visible) {
    for (ObjectNode node : Trees.walkOwn(expression).toList()) {
      for (ObjectNode item : SelectList.aliased(node, visible, input)) {
        if (functions.isRepeatable(item) && Trees.names(node).size() == 1) {
          Trees.replace(node, item.deepCopy());
          inlineAliases(node, visible.subList(0, visible.indexOf(item)));
        }
      }
    }
  }

  private Lateral join(ObjectNode node, UdfCall call, Lateral lateral) {
    if (!functions.isPerRow(node)) {
      throw new SqlException(
          call.form().name() + " cannot take an aggregate, window or unnest; put it in a subquery");
    }
    ObjectNode table = Nodes.tableFunction(node.deepCopy(), lateral.alias, lateral.columns);
    select.set("from_table", Nodes.crossJoin(child(select, "from_table"), table));
    return lateral;
  }

  private static SqlException misplaced(UdfCall call, String where) {
    return new SqlException(
        "%s gives rows, so it cannot stand %s; call it in FROM"
            .formatted(call.form().name(), where));
  }
}
