package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.syntax.Nodes;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of the rows at the end of a pipeline. */
final class RowFlow {
  private final Pipeline pipeline;
  private final Context context;
  private final Set<Relation> thinned = new HashSet<>();
  private final Set<Relation> padded = new HashSet<>();
  private @Nullable Relation unrepeated;
  private boolean stopsEarly;
  private boolean isPaced;

  RowFlow(Pipeline pipeline, Context context) {
    this.pipeline = pipeline;
    this.context = context;
  }

  /** Says whether a LIMIT may stop the rows from here on. */
  void setStopsEarly(boolean stopsEarly) {
    this.stopsEarly = stopsEarly;
  }

  /** Rows have multiplied. Only {@code newest}, if it is a call's, has each of its rows once. */
  void multiplied(@Nullable Relation newest) {
    unrepeated = newest;
    isPaced = false;
  }

  /** Some rows of these relations may be gone. */
  void thin(Collection<Relation> relations) {
    thinned.addAll(relations);
  }

  /** An outer join has added rows in which these relations are NULL. */
  void pad(Collection<Relation> relations) {
    padded.addAll(relations);
    thin(relations);
  }

  boolean repeats(Relation relation) {
    return pipeline.namespace().relations().size() > 1 && !relation.equals(unrepeated);
  }

  /** Whether a filter on the relation alone can run on its table instead. */
  boolean canFilterSide(Relation relation) {
    return repeats(relation) && pipeline.isSide(relation) && !padded.contains(relation);
  }

  boolean needsEveryRowOf(Relation relation) {
    return canFilterSide(relation) && !thinned.contains(relation) && !stopsEarly;
  }

  /**
   * Cuts the rows into small chunks if a LIMIT may stop them, since DuckDB would otherwise run a
   * function on 2,048 before it looks. A chunk holds 2,048 slots, so giving each row many and
   * keeping one leaves a chunk of few rows.
   */
  void pace() {
    if (stopsEarly && !isPaced && !pipeline.namespace().columns().isEmpty()) {
      ObjectNode slots = Nodes.call(Internal.PACE, Nodes.integer(context.newNumber()));
      ObjectNode slot = pipeline.add(Nodes.call("unnest", Nodes.call("range", slots)));
      pipeline.filter(List.of(Nodes.equal(slot, Nodes.integer(0))));
      isPaced = true;
    }
  }
}
