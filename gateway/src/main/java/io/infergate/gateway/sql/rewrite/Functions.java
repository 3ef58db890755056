package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.bridge.TableMacros;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the functions in an expression do, both the catalogue's and DuckDB's own. */
final class Functions {
  private static final Pattern CALLED = Pattern.compile("(\\w+)\"? ?\\(");
  private static final String LISTING =
      """
      SELECT DISTINCT lower(function_name), function_type, stability, lower(macro_definition)
      FROM duckdb_functions()
      WHERE function_type IN ('aggregate', 'macro') OR stability = 'VOLATILE'
      """;

  private enum Trait {
    AGGREGATE,
    /** It reads other rows, or makes more. */
    ACROSS_ROWS,
    VOLATILE,
    MACRO
  }

  private final Catalogue catalogue;
  private final Supplier<SetMultimap<String, Trait>> traits;

  Functions(Catalogue catalogue, DuckDb database) {
    this.catalogue = catalogue;
    this.traits = Suppliers.memoize(() -> traitsOf(database.query(LISTING)));
  }

  Optional<UdfCall> call(JsonNode node) {
    return UdfCall.of(node, catalogue);
  }

  /** The call that a table of a FROM clause is. */
  Optional<UdfCall> tableCall(ObjectNode table) {
    return call(table.path("function")).filter(call -> TableMacros.exists(call.function()));
  }

  /** Whether there is a call anywhere in the tree, planned subqueries included. */
  boolean anyCall(ObjectNode tree) {
    return Trees.walk(tree)
        .anyMatch(
            node -> call(node).isPresent() || Trees.functionName(node).startsWith(Internal.PREFIX));
  }

  /** Whether an expression or table has a call of its own, outside subqueries and lambdas. */
  boolean ownCall(ObjectNode tree) {
    return Trees.walkOwn(tree).anyMatch(node -> call(node).isPresent());
  }

  /** Whether evaluating it again on the same row is sure to give the same. */
  boolean isRepeatable(ObjectNode expression) {
    return Trees.walk(expression).noneMatch(Trees::isQuery) && isStable(expression);
  }

  /** Whether it calls nothing volatile, like {@code random()}. */
  boolean isStable(ObjectNode expression) {
    return Trees.walk(expression)
        .allMatch(
            node ->
                call(node)
                    .map(call -> call.function().traits().deterministic())
                    .orElseGet(() -> !has(node, Trait.VOLATILE)));
  }

  /** Whether it makes one value from one row. */
  boolean isPerRow(ObjectNode expression) {
    return Trees.walkOwn(expression)
        .noneMatch(
            node ->
                node.path("class").asText().equals("WINDOW")
                    || is(node, "STAR")
                    || is(node, "GROUPING_FUNCTION")
                    || isAggregate(node)
                    || has(node, Trait.ACROSS_ROWS));
  }

  boolean isAggregate(ObjectNode node) {
    return has(node, Trait.AGGREGATE);
  }

  /** The children of an expression that are evaluated whenever it is. */
  List<ObjectNode> certainChildren(ObjectNode node) {
    List<ObjectNode> children = Trees.children(node);
    if (is(node, "CASE_EXPR")) {
      return List.of(Trees.child(node.at("/case_checks/0"), "when_expr"));
    }
    if (is(node, "OPERATOR_COALESCE")) {
      return children.subList(0, 1);
    }
    return has(node, Trait.MACRO) ? List.of() : children;
  }

  boolean aggregates(ObjectNode select) {
    return !select.path("group_sets").isEmpty()
        || select.hasNonNull("having")
        || select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")
        || outputs(select).stream().flatMap(Trees::walkOwn).anyMatch(this::isAggregate);
  }

  /** Whether each row that passes WHERE gives one row, which depends on no other. */
  boolean isRowByRow(ObjectNode select) {
    return is(select, "SELECT_NODE")
        && !aggregates(select)
        && !select.hasNonNull("qualify")
        && !select.hasNonNull("sample")
        && Trees.modifier(select, "DISTINCT").isEmpty()
        && outputs(select).stream().allMatch(output -> is(output, "STAR") || isPerRow(output));
  }

  /** The expressions of a SELECT that come after WHERE and GROUP BY. */
  static List<ObjectNode> outputs(ObjectNode select) {
    return Stream.of("select_list", "having", "qualify", "modifiers")
        .flatMap(clause -> Trees.nodesIn(select.path(clause)).stream())
        .toList();
  }

  private boolean has(ObjectNode node, Trait trait) {
    // Listing DuckDB's functions takes a while, and many queries call none.
    return is(node, "FUNCTION")
        && !node.path("is_operator").asBoolean()
        && call(node).isEmpty()
        && traits.get().containsEntry(Trees.functionName(node), trait);
  }

  private static SetMultimap<String, Trait> traitsOf(List<List<String>> functions) {
    SetMultimap<String, Trait> traits = HashMultimap.create();
    List.of("unnest", "unlist", "over").forEach(name -> traits.put(name, Trait.ACROSS_ROWS));
    traits.put("if", Trait.MACRO);
    List<List<String>> macros = new ArrayList<>();
    for (List<String> function : functions) {
      switch (function.get(1)) {
        case "aggregate" -> traits.put(function.get(0), Trait.AGGREGATE);
        case "macro" -> macros.add(function);
        default -> traits.put(function.get(0), Trait.VOLATILE);
      }
    }
    // A macro does whatever the functions in its body do.
    for (boolean grew = true; grew; ) {
      grew = false;
      for (List<String> macro : macros) {
        Set<Trait> inherited = new HashSet<>(Set.of(Trait.MACRO));
        CALLED
            .matcher(macro.get(3))
            .results()
            .forEach(m -> inherited.addAll(traits.get(m.group(1))));
        grew |= traits.putAll(macro.get(0), inherited);
      }
    }
    return traits;
  }
}
