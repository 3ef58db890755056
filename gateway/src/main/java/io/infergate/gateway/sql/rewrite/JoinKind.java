package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;

/** Joins, by which of their sides a later filter may be moved to. */
enum JoinKind {
  /** Either side. */
  INNER,
  /** The left side: LEFT, SEMI and ANTI. */
  LEFT,
  /** Neither: RIGHT, FULL, ASOF, POSITIONAL and any other. */
  OTHER;

  static JoinKind of(ObjectNode join) {
    if (!Set.of("REGULAR", "CROSS", "NATURAL").contains(join.get("ref_type").asText())) {
      return OTHER;
    }
    return switch (join.get("join_type").asText()) {
      case "INNER" -> INNER;
      case "LEFT", "SEMI", "ANTI" -> LEFT;
      default -> OTHER;
    };
  }

  /** Whether a join matches columns by name, with USING or NATURAL. */
  static boolean matchesByName(ObjectNode join) {
    return !join.path("using_columns").isEmpty() || join.get("ref_type").asText().equals("NATURAL");
  }
}
