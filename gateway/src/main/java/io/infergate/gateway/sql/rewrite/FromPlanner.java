package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.bridge.Streams;
import io.infergate.gateway.sql.rewrite.CallPlanner.Reach;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Builds a pipeline from a FROM and a WHERE clause. A call in FROM becomes an unnest, which
 * streams. DuckDB's own lateral join would first gather all the arguments, images included.
 */
record FromPlanner(
    FromClause from,
    Pipeline pipeline,
    RowFlow flow,
    CallPlanner calls,
    Filters filters,
    Context context) {

  void plan(List<ObjectNode> where) {
    List<ObjectNode> joins = is(from.tree(), "EMPTY") ? List.of() : chain(from.tree());
    int lastBarrier = -1;
    for (int i = 0; i < joins.size(); i++) {
      lastBarrier = JoinKind.of(joins.get(i)) == JoinKind.OTHER ? i : lastBarrier;
    }
    for (int i = 0; i <= joins.size(); i++) {
      if (i == lastBarrier + 1) {
        filters.add(where);
      }
      if (i < joins.size()) {
        add(joins.get(i));
      }
    }
    filters.applyReady();
  }

  /** The clause as joins that each add their right side to all before them. */
  private static List<ObjectNode> chain(ObjectNode part) {
    if (!is(part, "JOIN")) {
      return new ArrayList<>(List.of(crossJoinOf(part)));
    }
    List<ObjectNode> joins = chain(child(part, "left"));
    // A comma binds loosest, so `a, b JOIN c` has a join on its right.
    List<ObjectNode> right = chain(child(part, "right"));
    boolean isAssociative =
        part.get("ref_type").asText().equals("CROSS")
            && right.stream()
                .allMatch(
                    join ->
                        JoinKind.of(join) != JoinKind.OTHER
                            && !join.get("ref_type").asText().equals("NATURAL"));
    joins.addAll(isAssociative ? right : List.of(Trees.shallowCopy(part)));
    return joins;
  }

  private static ObjectNode crossJoinOf(ObjectNode table) {
    return Nodes.crossJoin(table, table);
  }

  private void add(ObjectNode join) {
    ObjectNode right = child(join, "right");
    List<ObjectNode> conditions = Trees.conjuncts(join.path("condition"));
    conditions.removeIf(c -> Trees.fingerprint(c).equals(Trees.fingerprint(Nodes.bool(true))));
    Optional<UdfCall> call = context.functions().tableCall(right);
    if (call.isPresent() && canUnnest(call.get(), join, conditions)) {
      filters.applyReady();
      addCall(call.get(), join, conditions);
    } else {
      if (call.isPresent() && isLeft(join) && !conditions.isEmpty()) {
        // DuckDB's outer lateral joins take only simple conditions.
        ObjectNode matching = Nodes.where(Nodes.selectAll(Trees.shallowCopy(right)), conditions);
        Trees.replace(right, Nodes.subquery(matching, ""));
        conditions = List.of();
      }
      addTable(join, conditions);
    }
  }

  private boolean canUnnest(UdfCall call, ObjectNode join, List<ObjectNode> conditions) {
    ObjectNode table = child(join, "right");
    if (JoinKind.matchesByName(join) || table.hasNonNull("sample")) {
      return false;
    }
    boolean fitsLambda =
        call.result().cardinality() != Cardinality.STREAM
            && conditions.stream().flatMap(Trees::walk).noneMatch(Trees::isQuery);
    return JoinKind.of(join) == JoinKind.INNER
        || (isLeft(join) && (conditions.isEmpty() || fitsLambda));
  }

  private static boolean isLeft(ObjectNode join) {
    return JoinKind.of(join) == JoinKind.LEFT && join.get("join_type").asText().equals("LEFT");
  }

  private void addTable(ObjectNode join, List<ObjectNode> conditions) {
    JoinKind kind = JoinKind.of(join);
    Namespace left = pipeline.namespace();
    Namespace right = from.namespace(child(join, "right"));
    if (kind == JoinKind.OTHER
        || (kind == JoinKind.LEFT && conditions.stream().anyMatch(filters::isCostly))) {
      filters.applyReady();
    }
    flow.multiplied(null);
    pipeline.join(
        join,
        right,
        () -> {
          if (join.get("ref_type").asText().equals("REGULAR") && join.hasNonNull("condition")) {
            join.set(
                "condition",
                kind == JoinKind.INNER
                    ? filters.innerCondition(conditions)
                    : filters.outerCondition(conditions));
          }
        });
    if (JoinKind.matchesByName(join) || (kind == JoinKind.LEFT && !isLeft(join))) {
      flow.thin(left.plus(right).relations());
    }
    if (kind != JoinKind.INNER || is(child(join, "right"), "JOIN")) {
      flow.pad((kind == JoinKind.OTHER ? left.plus(right) : right).relations());
      calls.forgetPadded();
    }
  }

  private void addCall(UdfCall call, ObjectNode join, List<ObjectNode> conditions) {
    ObjectNode table = child(join, "right");
    Namespace outputs = from.namespace(table);
    ObjectNode rows =
        call.result().cardinality() == Cardinality.STREAM
            ? pages(call, isLeft(join))
            : calls.value(child(table, "function"), call, Reach.ALL_ROWS);
    if (!call.result().isRows()) {
      rows = Nodes.call("list_value", rows);
    }
    if (isLeft(join) && call.result().cardinality() != Cardinality.STREAM) {
      rows = matchingOrNull(rows, call, outputs, conditions);
    }
    ObjectNode row = pipeline.add(Nodes.call("unnest", rows));
    pipeline.produce(outputs, columnsOf(row, call));
    flow.thin(pipeline.namespace().relations());
    flow.multiplied(Iterables.getOnlyElement(outputs.relations()));
    filters.add(isLeft(join) ? List.of() : conditions);
  }

  /** The list for a LEFT JOIN: the rows that match, or else one that is NULL. */
  private ObjectNode matchingOrNull(
      ObjectNode rows, UdfCall call, Namespace outputs, List<ObjectNode> conditions) {
    String row = context.newName();
    ObjectNode matches =
        pipeline.substitute(Nodes.and(conditions), outputs, columnsOf(Nodes.column(row), call));
    ObjectNode matching = pipeline.add(Nodes.call("list_filter", rows, Nodes.lambda(row, matches)));
    ObjectNode length = Nodes.coalesce(Nodes.call("len", matching.deepCopy()), Nodes.integer(0));
    return Nodes.when(
        Nodes.equal(length, Nodes.integer(0)), Nodes.call("list_value", Nodes.nothing()), matching);
  }

  /** A stream's rows, a page at a time. {@link Streams} explains the slots. */
  private ObjectNode pages(UdfCall call, boolean padded) {
    call.arguments().forEach(argument -> calls.plan(argument, Reach.ALL_ROWS));
    flow.pace();
    ObjectNode slots = Nodes.call(Internal.open(call.form()), call.arguments());
    for (int level = 0; level < Streams.LEVELS; level++) {
      slots = Nodes.call(Internal.FAN_OUT, pipeline.add(Nodes.call("unnest", slots)));
    }
    ObjectNode slot = pipeline.add(Nodes.call("unnest", slots));
    return Nodes.call(Internal.page(call.function()), slot, Nodes.bool(padded));
  }

  private static List<ObjectNode> columnsOf(ObjectNode row, UdfCall call) {
    return call.result().type() instanceof StructType
        ? call.columns().stream().map(name -> Nodes.member(row.deepCopy(), name)).toList()
        : List.of(row);
  }
}
