package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.child;
import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Finds the calls with rows that an expression cannot do without. Only those may be joined to the
 * query, because the join drops each input that has no rows.
 */
record NeededCalls(Functions functions) {
  /** DuckDB's functions that can make a value of NULL. */
  private static final Set<String> SEEING_NULLS =
      Set.of("concat", "concat_ws", "greatest", "least", "list_value", "row", "struct_pack");

  private enum Place {
    VALUE,
    /** It must be true. */
    CONDITION,
    /** Inside a condition, which a missing row must make NULL. */
    OPERAND
  }

  /** The calls that are evaluated whenever the expression is. */
  List<ObjectNode> inValue(ObjectNode expression) {
    return find(expression, Place.VALUE);
  }

  /** The calls without a row of which the condition cannot hold. */
  List<ObjectNode> inCondition(ObjectNode condition) {
    return find(condition, Place.CONDITION);
  }

  private List<ObjectNode> find(ObjectNode node, Place place) {
    if (Trees.isQuery(node) || is(node, "LAMBDA")) {
      return List.of();
    }
    if (functions.call(node).filter(call -> call.result().isRows()).isPresent()) {
      return List.of(node);
    }
    boolean isAnd = is(node, "CONJUNCTION_AND");
    if (is(node, "CONJUNCTION_OR") || (isAnd && place == Place.OPERAND)) {
      return inEveryBranch(Trees.children(node), place);
    }
    List<ObjectNode> children =
        place == Place.VALUE ? functions.certainChildren(node) : strictChildren(node, place);
    Place inner = place == Place.VALUE || isAnd ? place : Place.OPERAND;
    return children.stream().flatMap(child -> find(child, inner).stream()).toList();
  }

  private List<ObjectNode> inEveryBranch(List<ObjectNode> branches, Place place) {
    List<ObjectNode> calls = new ArrayList<>(find(branches.get(0), place));
    for (ObjectNode branch : branches.subList(1, branches.size())) {
      List<String> own = find(branch, place).stream().map(Trees::fingerprint).toList();
      calls.removeIf(call -> !own.contains(Trees.fingerprint(call)));
    }
    return calls;
  }

  /** The children that fail the condition by being NULL. */
  private List<ObjectNode> strictChildren(ObjectNode node, Place place) {
    List<ObjectNode> children = functions.certainChildren(node);
    return switch (node.path("type").asText()) {
      case "CASE_EXPR",
          "OPERATOR_COALESCE",
          "OPERATOR_IS_NULL",
          "COMPARE_DISTINCT_FROM",
          "COMPARE_NOT_DISTINCT_FROM" ->
          List.of();
      case "OPERATOR_IS_NOT_NULL" -> place == Place.CONDITION ? children : List.of();
      case "COMPARE_IN", "COMPARE_NOT_IN" -> children.subList(0, 1);
      case "COMPARE_BETWEEN" -> place == Place.CONDITION ? children : List.of(child(node, "input"));
      default -> seesNulls(node) ? List.of() : children;
    };
  }

  private boolean seesNulls(ObjectNode node) {
    return functions
        .call(node)
        .map(call -> call.function().traits().seesNulls())
        .orElse(SEEING_NULLS.contains(Trees.functionName(node)));
  }
}
