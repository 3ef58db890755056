package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.is;
import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;
import java.util.function.Predicate;

/** Fixes the order in which a filter's parts are evaluated, which DuckDB would choose itself. */
final class ShortCircuit {
  private ShortCircuit() {}

  /** Turns AND and OR into CASE, plain parts first. In a filter, NULL and FALSE are alike. */
  static void apply(ObjectNode condition, Predicate<ObjectNode> isCostly) {
    if (condition.path("class").asText().equals("CONJUNCTION")
        && !condition.has(CallPlanner.SHARED)
        && isCostly.test(condition)) {
      List<ObjectNode> parts = Trees.children(condition);
      parts.sort(comparing(isCostly::test));
      parts.forEach(part -> apply(part, isCostly));
      Trees.replace(condition, inTurn(parts, is(condition, "CONJUNCTION_AND")));
    }
  }

  static ObjectNode inTurn(List<ObjectNode> parts, boolean needsAll) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    ObjectNode rest = inTurn(parts.subList(1, parts.size()), needsAll);
    return needsAll
        ? Nodes.when(parts.get(0), rest, Nodes.bool(false))
        : Nodes.when(parts.get(0), Nodes.bool(true), rest);
  }
}
