package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.alias;
import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.fold;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.rewrite.CallPlanner.Reach;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Rewrites one SELECT so that its functions see only the rows that need them, once each. */
final class SelectPlanner {
  private final Scope.Query query;
  private final ObjectNode select;
  private final FromClause from;
  private final Namespace namespace;
  private final Context context;
  private final Functions functions;
  private final Pipeline pipeline;
  private final RowFlow flow;

  SelectPlanner(Scope.Query query, FromClause from, Context context) {
    this.query = query;
    this.select = query.node();
    this.from = from;
    this.namespace = from.namespace();
    this.context = context;
    this.functions = context.functions();
    this.pipeline = new Pipeline(context);
    this.flow = new RowFlow(pipeline, context);
  }

  /**
   * Plans the query.
   *
   * @param stopsEarly whether its own LIMIT or its reader's may stop the rows of its FROM clause
   * @param isLimited whether its reader may stop before its last row
   */
  void plan(boolean stopsEarly, boolean isLimited) {
    SelectList.pin(query, from, context);
    from.qualify();
    resolveNames();
    boolean aggregates = functions.aggregates(select);
    boolean isRowByRow = functions.isRowByRow(select);

    CallPlanner calls = new CallPlanner(select, pipeline, flow, context);
    Filters filters = new Filters(namespace, pipeline, flow, calls, context);
    List<ObjectNode> where = Trees.conjuncts(select.path("where_clause"));
    select.remove("where_clause");
    Nodes.where(select, where.stream().filter(this::needsSelectList).toList());
    where.removeIf(this::needsSelectList);
    flow.setStopsEarly(stopsEarly);
    new FromPlanner(from, pipeline, flow, calls, filters, context).plan(where);

    if (aggregates) {
      planGroups(calls);
    } else {
      if (isRowByRow && !select.hasNonNull("where_clause") && limitFirst(calls)) {
        flow.setStopsEarly(isLimited);
      }
      planOutputs(calls);
    }
    for (ObjectNode clause : Trees.children(select)) {
      if (Trees.isExpression(clause)) {
        pipeline.translate(clause);
      }
    }
    select.set("from_table", pipeline.from());
    SelectList.unpinForSubqueries(select);
  }

  /** Qualifies the columns, and puts the select list's items in place of their aliases. */
  private void resolveNames() {
    List<ObjectNode> items = Trees.items(select);
    for (int i = 0; i < items.size(); i++) {
      namespace.qualify(items.get(i));
      inlineAliases(items.get(i), items.subList(0, i));
    }
    for (String clause : List.of("where_clause", "group_expressions")) {
      for (ObjectNode expression : Trees.nodesIn(select.path(clause))) {
        namespace.qualify(expression);
        inlineAliases(expression, items);
      }
    }
    for (String clause : List.of("having", "qualify", "modifiers")) {
      for (ObjectNode expression : Trees.nodesIn(select.path(clause))) {
        boolean isName = is(expression, "COLUMN_REF");
        namespace.qualify(
            expression,
            name -> itemNamed(name).filter(i -> isName || !isColumn(i, name)).isPresent());
      }
    }
  }

  private static boolean isColumn(ObjectNode item, String name) {
    List<String> names = Trees.names(item);
    return names.size() == 2 && fold(names.get(1)).equals(name);
  }

  private Optional<ObjectNode> itemNamed(String name) {
    return Trees.items(select).stream()
        .filter(item -> fold(alias(item)).equals(fold(name)))
        .reduce((first, last) -> last);
  }

  private void inlineAliases(ObjectNode expression, List<ObjectNode> items) {
    for (ObjectNode node : Trees.walkOwn(expression).toList()) {
      List<ObjectNode> aliased = SelectList.aliased(node, items, namespace);
      if (aliased.size() == 1 && functions.isPerRow(aliased.get(0))) {
        ObjectNode item = aliased.get(0);
        if (!functions.isRepeatable(item) && !item.has(CallPlanner.SHARED)) {
          item.put(CallPlanner.SHARED, context.newName());
        }
        List<String> names = Trees.names(node);
        Trees.replace(node, Nodes.members(item.deepCopy(), names.subList(1, names.size())));
      }
    }
  }

  private boolean needsSelectList(ObjectNode expression) {
    return Trees.walk(expression)
        .anyMatch(
            node ->
                node.path("columns").asBoolean()
                    || !SelectList.aliased(node, Trees.items(select), namespace).isEmpty());
  }

  /** Applies ORDER BY and LIMIT before the select list, so that it is computed for few rows. */
  private boolean limitFirst(CallPlanner calls) {
    List<ObjectNode> modifiers = Trees.objects(select.get("modifiers").deepCopy());
    if (Trees.modifier(select, "LIMIT").isEmpty()
        || Trees.items(select).stream().noneMatch(functions::anyCall)) {
      return false;
    }
    List<ObjectNode> terms =
        modifiers.stream()
            .filter(modifier -> is(modifier, "ORDER_MODIFIER"))
            .flatMap(order -> Trees.children(order).stream())
            .toList();
    for (ObjectNode term : terms) {
      Optional<ObjectNode> item = itemOf(term);
      boolean isUnderstood =
          item.isPresent()
              ? functions.isRepeatable(item.get()) && namespace.covers(item.get())
              : !Namespace.EMPTY.covers(term) || is(term, "FUNCTION");
      boolean mayReadAlias =
          item.isEmpty() && Trees.walk(term).anyMatch(node -> Trees.names(node).size() == 1);
      if (!isUnderstood || mayReadAlias) {
        return false;
      }
      item.ifPresent(found -> Trees.replace(term, found.deepCopy()));
    }
    if (terms.stream().anyMatch(term -> is(term, "VALUE_CONSTANT"))) {
      return false;
    }
    terms.forEach(term -> calls.plan(term, Reach.ALL_ROWS));
    pipeline.limit(modifiers);
    flow.thin(namespace.relations());
    select.putArray("modifiers");
    return true;
  }

  /** The item that a term of ORDER BY or GROUP BY names by its position or its alias. */
  private Optional<ObjectNode> itemOf(ObjectNode term) {
    List<ObjectNode> items = Trees.items(select);
    if (items.stream().flatMap(Trees::walkOwn).anyMatch(node -> is(node, "STAR"))) {
      return Optional.empty();
    }
    if (term.at("/literal/kind").asText().equals("INTEGER")) {
      int position = term.at("/literal/text").asInt();
      return position < 1 ? Optional.empty() : items.stream().skip(position - 1).findFirst();
    }
    return Trees.names(term).size() == 1 ? itemNamed(Trees.names(term).get(0)) : Optional.empty();
  }

  private void planOutputs(CallPlanner calls) {
    boolean isFilteredLater = select.hasNonNull("qualify") || select.hasNonNull("where_clause");
    List<ObjectNode> outputs = new ArrayList<>(Functions.outputs(select));
    if (select.hasNonNull("where_clause")) {
      outputs.add(0, child(select, "where_clause"));
    }
    for (ObjectNode output : outputs) {
      if (functions.anyCall(output)) {
        flow.pace();
      }
      calls.plan(output, isFilteredLater ? Reach.SOME_ROWS : Reach.ALL_ROWS);
    }
  }

  /** Only the groups' keys and the aggregates' arguments are evaluated for the input's rows. */
  private void planGroups(CallPlanner calls) {
    if (select.hasNonNull("where_clause")) {
      return;
    }
    List<ObjectNode> keys = new ArrayList<>();
    for (ObjectNode key : Trees.objects(select.path("group_expressions"))) {
      keys.add(is(key, "VALUE_CONSTANT") ? itemOf(key).orElse(key) : key);
    }
    if (select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")) {
      Trees.items(select).stream().filter(functions::isPerRow).forEach(keys::add);
    }
    Map<String, ObjectNode> computedKeys = new HashMap<>();
    for (ObjectNode key : keys) {
      if (functions.ownCall(key) || key.has(CallPlanner.SHARED)) {
        computedKeys.computeIfAbsent(
            Trees.fingerprint(key),
            unused -> {
              ObjectNode copy = key.deepCopy();
              calls.plan(copy, Reach.ALL_ROWS);
              return pipeline.add(copy);
            });
      }
    }
    for (ObjectNode clause : Trees.children(select)) {
      if (Trees.isExpression(clause)) {
        planAfterGrouping(clause, computedKeys, calls);
      }
    }
  }

  private void planAfterGrouping(ObjectNode node, Map<String, ObjectNode> keys, CallPlanner calls) {
    ObjectNode key = keys.get(Trees.fingerprint(node));
    if (key != null) {
      Trees.replace(node, key.deepCopy());
    } else if (functions.isAggregate(node)) {
      calls.plan(node, Reach.ALL_ROWS);
    } else if (!Trees.isQuery(node)) {
      Trees.children(node).forEach(child -> planAfterGrouping(child, keys, calls));
    }
  }
}
