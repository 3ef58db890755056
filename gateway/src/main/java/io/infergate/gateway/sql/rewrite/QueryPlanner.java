package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.infergate.gateway.sql.rewrite.Binder.UnboundException;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;

/** Plans every SELECT of an expanded query. It changes what a query costs, never what it gives. */
final class QueryPlanner {
  private QueryPlanner() {}

  static void plan(ObjectNode root, Scope scope, Context context) {
    List<Scope.Query> queries = scope.queriesIn(root);
    Pushdown pushdown = new Pushdown(root, queries, context);
    for (Scope.Query query : Lists.reverse(queries)) {
      pushdown.pushLimit(query);
      ifItBinds(() -> pushdown.pushFilters(query));
    }
    for (Scope.Query query : queries) {
      if (pushdown.stopsEarly(query) && !query.scope().hasTables()) {
        keepOnOneThread(query.node());
      }
      if (is(query.node(), "SELECT_NODE")) {
        ifItBinds(() -> planSelect(query, pushdown, context));
      }
    }
  }

  private static void planSelect(Scope.Query query, Pushdown pushdown, Context context) {
    FileScans.gather(query, pushdown.stopsEarly(query), context);
    Functions functions = context.functions();
    if (Trees.children(query.node()).stream()
        .anyMatch(c -> Trees.isExpression(c) ? functions.anyCall(c) : functions.ownCall(c))) {
      FromClause from = new FromClause(query, context);
      if (from.moveSampleToTable()) {
        new SelectPlanner(query, from, context)
            .plan(pushdown.stopsEarly(query), pushdown.isLimited(query));
      }
    }
  }

  /** Hides that a LIMIT is constant, or each of DuckDB's threads would produce that many rows. */
  private static void keepOnOneThread(ObjectNode query) {
    ObjectNode limit = Trees.modifier(query, "LIMIT").orElse(null);
    if (limit == null || !is(limit.path("limit"), "VALUE_CONSTANT")) {
      return;
    }
    ObjectNode never = Nodes.equal(Nodes.call("random"), Nodes.integer(-1));
    limit.set("limit", Nodes.when(never, Nodes.nothing(), child(limit, "limit")));
    if (!is(query, "SELECT_NODE")) {
      // A UNION takes only a constant.
      ObjectNode union = Trees.shallowCopy(query).set("modifiers", Nodes.array(List.of()));
      query.removeAll().setAll(Nodes.selectAll(Nodes.subquery(union, "")));
      query.withArray("modifiers").add(limit);
    }
  }

  private static void ifItBinds(Runnable step) {
    try {
      step.run();
    } catch (UnboundException e) {
      // Either a mistake, which DuckDB will report, or a column of an enclosing UPDATE. Each step
      // binds before it changes what a query means, and a query is right without planning.
    }
  }
}
