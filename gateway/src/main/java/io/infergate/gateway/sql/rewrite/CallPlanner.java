package io.infergate.gateway.sql.rewrite;

import static io.infergate.gateway.sql.syntax.Trees.is;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.rewrite.Namespace.Column;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides where each call of one SELECT runs, so that no row gets the same call twice.
 *
 * <p>A call normally gets a stage of its own, whose column all calls like it read. In a join, a
 * call or a preparation that reads one relation runs once for each of that relation's rows: before
 * the join if every row is sure to need it, and otherwise when the first pair asks for it.
 */
final class CallPlanner {
  /** Which of the pipeline's rows an expression is evaluated for. */
  enum Reach {
    ALL_ROWS,
    /** All that a join looks at, where no stage can be added. */
    ALL_PAIRS,
    SOME_ROWS
  }

  /** Marks copies of an expression that is not repeatable, which must share one value. */
  static final String SHARED = "shared";

  /** Each call site has a range of keys, with one for each row. */
  private static final int ROW_BITS = 40;

  /**
   * A value that can be read again.
   *
   * @param survivesPadding whether it is still right in a row that an outer join has padded
   */
  private record Known(ObjectNode value, boolean survivesPadding) {}

  private final Context context;
  private final Functions functions;
  private final Pipeline pipeline;
  private final RowFlow flow;
  private final Multiset<String> written = HashMultiset.create();
  private final Map<String, Known> known = new HashMap<>();

  @SuppressWarnings("IdentityHashMapUsage")
  private final Map<SqlFunction, Integer> preparations = new IdentityHashMap<>();

  CallPlanner(ObjectNode select, Pipeline pipeline, RowFlow flow, Context context) {
    this.context = context;
    this.functions = context.functions();
    this.pipeline = pipeline;
    this.flow = flow;
    Trees.children(select).stream()
        .flatMap(Trees::walkOwn)
        .filter(node -> functions.call(node).isPresent())
        .forEach(node -> written.add(Trees.fingerprint(node)));
  }

  /** Rewrites the calls in an expression. */
  void plan(ObjectNode node, Reach reach) {
    // DuckDB allows nothing volatile under TRY.
    if (Trees.isQuery(node) || is(node, "LAMBDA") || is(node, "OPERATOR_TRY")) {
      return;
    }
    Optional<UdfCall> call = functions.call(node);
    if (node.has(SHARED)) {
      planShared(node);
    } else if (call.isPresent() && isMovable(node)) {
      Trees.replace(node, value(node, call.get(), reach));
    } else {
      List<ObjectNode> certain = functions.certainChildren(node);
      for (ObjectNode child : Trees.children(node)) {
        plan(child, certain.contains(child) ? reach : Reach.SOME_ROWS);
      }
    }
  }

  /** A call's result for each row, with many rows as a list. */
  ObjectNode value(ObjectNode node, UdfCall call, Reach reach) {
    boolean isRepeatable = functions.isRepeatable(node);
    String fingerprint = isRepeatable ? Trees.fingerprint(node) : context.newName();
    if (!known.containsKey(fingerprint)) {
      boolean isStrict = isStrict(call.function(), call.arguments());
      boolean isWrittenAgain = reach != Reach.ALL_ROWS && written.count(fingerprint) > 1;
      ObjectNode value = compute(node, call, reach, isRepeatable, isWrittenAgain);
      known.put(fingerprint, new Known(value, isStrict));
    }
    return known.get(fingerprint).value.deepCopy();
  }

  /** Call after an outer join, whose padded rows have NULL for whatever was computed before. */
  void forgetPadded() {
    known.values().removeIf(value -> !value.survivesPadding);
  }

  private ObjectNode compute(
      ObjectNode node, UdfCall call, Reach reach, boolean isRepeatable, boolean isWrittenAgain) {
    Relation owner = isRepeatable ? ownerOf(node) : null;
    boolean isConstant = isRepeatable && isConstant(node);
    if (isConstant || (owner != null && (flow.repeats(owner) || isWrittenAgain))) {
      return oncePerRow(call, owner, reach);
    }
    ObjectNode direct =
        call.function().hasPreparations() && pipeline.namespace().relations().size() > 1
            ? combined(call, reach)
            : Nodes.call(Internal.call(call.form()), planned(call.arguments(), reach));
    if (reach != Reach.ALL_ROWS) {
      return direct;
    }
    flow.pace();
    return pipeline.add(direct);
  }

  private ObjectNode oncePerRow(UdfCall call, @Nullable Relation owner, Reach reach) {
    boolean isEager = isEager(owner, reach);
    List<ObjectNode> arguments = planned(call.arguments(), isEager ? reach : Reach.SOME_ROWS);
    ObjectNode direct = Nodes.call(Internal.call(call.form()), arguments);
    if (isEager && pipeline.needsNoStage(direct)) {
      return pipeline.addToSide(requireNonNull(owner), direct);
    }
    ObjectNode key =
        onDemand(
            owner,
            reach,
            missing -> {
              List<ObjectNode> keyed = new ArrayList<>(arguments);
              keyed.add(0, missing);
              return Nodes.call(Internal.keep(call.form()), keyed);
            });
    return Nodes.call(Internal.fetch(call.form()), key);
  }

  /** The combining step, with a key for each argument that can be prepared once per row. */
  private ObjectNode combined(UdfCall call, Reach reach) {
    List<ObjectNode> arguments = new ArrayList<>();
    int keyed = 0;
    for (ObjectNode argument : call.arguments()) {
      int index = arguments.size();
      SqlFunction step = call.function().parameters().get(index).preparation();
      Relation owner = ownerOf(argument);
      if (step != null
          && step.traits().deterministic()
          && functions.isRepeatable(argument)
          && (owner == null ? isConstant(argument) : flow.repeats(owner))) {
        keyed |= 1 << index;
        arguments.add(prepared(call, index, step, owner, reach));
      } else {
        plan(argument, reach);
        arguments.add(argument);
      }
    }
    return Nodes.call(Internal.combine(call.form(), keyed), arguments);
  }

  private ObjectNode prepared(
      UdfCall call, int index, SqlFunction step, @Nullable Relation owner, Reach reach) {
    ObjectNode argument = call.arguments().get(index);
    int number = preparations.computeIfAbsent(step, unused -> context.newNumber());
    String fingerprint = number + Trees.fingerprint(argument);
    if (!known.containsKey(fingerprint)) {
      boolean isStrict = isStrict(step, List.of(argument));
      boolean isEager = isEager(owner, reach);
      plan(argument, isEager ? reach : Reach.SOME_ROWS);
      UnaryOperator<ObjectNode> prepare =
          key -> Nodes.call(Internal.prepare(call.function(), index), key, argument);
      ObjectNode key =
          isEager && pipeline.needsNoStage(argument)
              ? pipeline.addToSide(requireNonNull(owner), prepare.apply(newKey(owner)))
              : onDemand(owner, reach, prepare);
      known.put(fingerprint, new Known(key, isStrict));
    }
    return known.get(fingerprint).value.deepCopy();
  }

  /** The key of a row's value, which {@code store} computes unless an earlier pair has. */
  private ObjectNode onDemand(
      @Nullable Relation owner, Reach reach, UnaryOperator<ObjectNode> store) {
    if (reach == Reach.ALL_ROWS) {
      flow.pace();
    }
    ObjectNode key = newKey(owner);
    return Nodes.when(
        Nodes.call(Internal.MISSING, key.deepCopy()), store.apply(key.deepCopy()), key);
  }

  /** A constant has one key, and so have all the rows that an outer join has padded. */
  private ObjectNode newKey(@Nullable Relation owner) {
    long first = (long) context.newNumber() << ROW_BITS;
    if (owner == null) {
      return Nodes.integer(first);
    }
    ObjectNode ofRow = Nodes.plus(Nodes.integer(first + 1), pipeline.rowNumber(owner));
    return Nodes.coalesce(ofRow, Nodes.integer(first));
  }

  private void planShared(ObjectNode node) {
    String name = node.remove(SHARED).asText();
    if (!known.containsKey(name)) {
      plan(node, Reach.ALL_ROWS);
      known.put(name, new Known(pipeline.add(node), true));
    }
    Trees.replace(node, known.get(name).value.deepCopy());
  }

  private List<ObjectNode> planned(List<ObjectNode> arguments, Reach reach) {
    arguments.forEach(argument -> plan(argument, reach));
    return arguments;
  }

  private boolean isEager(@Nullable Relation owner, Reach reach) {
    return owner != null && reach != Reach.SOME_ROWS && flow.needsEveryRowOf(owner);
  }

  /** DuckDB itself evaluates a call on constants once, and one on aggregates or aliases. */
  private boolean isMovable(ObjectNode call) {
    return functions.isPerRow(call)
        && pipeline.namespace().covers(call)
        && !(isConstant(call) && functions.isRepeatable(call));
  }

  /** The one relation whose row decides an expression's value. */
  private @Nullable Relation ownerOf(ObjectNode expression) {
    Set<@Nullable Relation> relations = new HashSet<>();
    for (Column column : pipeline.namespace().mentionedIn(expression)) {
      relations.add(column.relation());
    }
    return relations.size() == 1 && pipeline.namespace().covers(expression)
        ? relations.iterator().next()
        : null;
  }

  private static boolean isConstant(ObjectNode expression) {
    return Namespace.EMPTY.covers(expression);
  }

  private static boolean isStrict(SqlFunction function, List<ObjectNode> arguments) {
    return !function.traits().seesNulls()
        && arguments.stream().anyMatch(argument -> is(argument, "COLUMN_REF"))
        && arguments.stream().allMatch(one -> is(one, "COLUMN_REF") || isConstant(one));
  }
}
