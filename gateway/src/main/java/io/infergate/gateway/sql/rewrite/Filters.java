package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.is;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.rewrite.CallPlanner.Reach;
import io.infergate.gateway.sql.rewrite.Namespace.Column;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Applies one SELECT's conditions as early as their columns allow, the plain ones first. */
final class Filters {
  private final Namespace everything;
  private final Pipeline pipeline;
  private final RowFlow flow;
  private final CallPlanner calls;
  private final Functions functions;
  private final List<ObjectNode> pending = new ArrayList<>();

  Filters(
      Namespace everything, Pipeline pipeline, RowFlow flow, CallPlanner calls, Context context) {
    this.everything = everything;
    this.pipeline = pipeline;
    this.flow = flow;
    this.calls = calls;
    this.functions = context.functions();
  }

  void add(List<ObjectNode> conditions) {
    pending.addAll(conditions);
  }

  /** Applies the conditions whose columns are all there. */
  void applyReady() {
    List<ObjectNode> ready = pending.stream().filter(this::isReady).toList();
    pending.removeIf(this::isReady);
    List<ObjectNode> onTop = new ArrayList<>();
    List<ObjectNode> costly = new ArrayList<>();
    for (ObjectNode condition : ready) {
      if (isCostly(condition)) {
        costly.add(condition);
      } else if (!applyToSide(condition, relationsOf(condition))) {
        thinBy(condition);
        onTop.add(condition);
      }
    }
    pipeline.filter(onTop);
    costly.sort(comparing(condition -> relationsOf(condition).size()));
    costly.forEach(this::applyCostly);
  }

  /** Takes over those of an inner join's conditions that are better applied as filters. */
  ObjectNode innerCondition(List<ObjectNode> conditions) {
    List<ObjectNode> kept = new ArrayList<>();
    for (ObjectNode condition : conditions) {
      (isCostly(condition) || relationsOf(condition).size() < 2 ? pending : kept).add(condition);
    }
    kept.forEach(this::thinBy);
    return Nodes.and(kept);
  }

  /** An outer join's condition, whose calls see only the pairs that pass the rest of it. */
  ObjectNode outerCondition(List<ObjectNode> conditions) {
    List<ObjectNode> outside = new ArrayList<>();
    List<ObjectNode> guards = new ArrayList<>();
    List<ObjectNode> costly = new ArrayList<>();
    for (ObjectNode condition : conditions) {
      if (isCostly(condition)) {
        costly.add(condition);
        continue;
      }
      thinBy(condition);
      // DuckDB needs to see an equality to join by hashing.
      boolean isRepeatable = functions.isRepeatable(condition);
      if (is(condition, "COMPARE_EQUAL") && isRepeatable) {
        outside.add(condition.deepCopy());
      }
      guards.add(condition);
    }
    if (costly.isEmpty()) {
      return Nodes.and(conditions);
    }
    for (ObjectNode condition : costly) {
      Set<Relation> relations = relationsOf(condition);
      ShortCircuit.apply(condition, this::isCostly);
      calls.plan(condition, Reach.ALL_PAIRS);
      flow.thin(relations);
    }
    if (!guards.isEmpty()) {
      costly.add(0, Nodes.and(guards));
    }
    outside.add(ShortCircuit.inTurn(costly, true));
    return Nodes.and(outside);
  }

  boolean isCostly(ObjectNode condition) {
    return functions.anyCall(condition)
        || Trees.walkOwn(condition).anyMatch(node -> node.has(CallPlanner.SHARED));
  }

  private void applyCostly(ObjectNode condition) {
    Set<Relation> relations = relationsOf(condition);
    boolean isWhole = relations.stream().allMatch(flow::needsEveryRowOf);
    ShortCircuit.apply(condition, this::isCostly);
    flow.pace();
    calls.plan(condition, Reach.ALL_ROWS);
    if (!(isWhole && pipeline.needsNoStage(condition) && applyToSide(condition, relations))) {
      flow.thin(relations);
      pipeline.filter(List.of(condition));
    }
  }

  private boolean applyToSide(ObjectNode condition, Set<Relation> relations) {
    boolean fits =
        relations.size() == 1
            && flow.canFilterSide(relations.iterator().next())
            && everything.mentionedIn(condition).stream().allMatch(c -> c.relation() != null)
            && functions.isStable(condition);
    if (fits) {
      pipeline.filterSide(relations.iterator().next(), condition);
    }
    return fits;
  }

  /** An inequality between relations, such as {@code a.id < b.id}, leaves nearly all their rows. */
  private void thinBy(ObjectNode condition) {
    Set<Relation> relations = relationsOf(condition);
    boolean isInequality =
        condition.path("class").asText().equals("COMPARISON")
            && !is(condition, "COMPARE_EQUAL")
            && !is(condition, "COMPARE_NOT_DISTINCT_FROM")
            && Trees.children(condition).stream().allMatch(side -> is(side, "COLUMN_REF"));
    if (!isInequality || relations.size() < 2) {
      flow.thin(relations);
    }
  }

  private boolean isReady(ObjectNode condition) {
    return pipeline.namespace().columns().containsAll(everything.mentionedIn(condition));
  }

  private Set<Relation> relationsOf(ObjectNode condition) {
    // A semi join's right side is seen only by its ON clause.
    Namespace seen = everything.plus(pipeline.namespace());
    return seen.mentionedIn(condition).stream()
        .map(Column::relation)
        .filter(Objects::nonNull)
        .collect(toSet());
  }
}
