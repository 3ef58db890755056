package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.Token;
import io.infergate.gateway.sql.syntax.Nodes;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the WHERE clause of a DELETE or an UPDATE run its plain conditions first. */
final class ChangeFilter {
  private static final String HEAD = "SELECT 1 WHERE ";

  private ChangeFilter() {}

  /** Any other statement comes back as it is. */
  static String plan(String sql, List<Token> tokens, Context context) {
    List<Token> outer = outsideParentheses(tokens);
    Optional<Token> verb = first(outer, "DELETE", "UPDATE", "INSERT", "MERGE", "SELECT", "PREPARE");
    Optional<Token> where = first(outer, "WHERE");
    if (where.isEmpty() || verb.filter(word -> word.is("DELETE") || word.is("UPDATE")).isEmpty()) {
      return sql;
    }
    int start = where.get().end();
    int end = first(outer, "RETURNING").map(Token::start).orElse(sql.length());
    Functions functions = context.functions();
    ObjectNode select =
        end < start ? null : context.parser().parse(HEAD + sql.substring(start, end)).orElse(null);
    if (select == null || !select.hasNonNull("where_clause")) {
      return sql;
    }
    ObjectNode condition = Trees.child(select, "where_clause");
    if (!functions.anyCall(condition)) {
      return sql;
    }
    // DuckDB needs to see these to join by hashing and to skip parts of the table.
    List<ObjectNode> conditions = new ArrayList<>();
    for (ObjectNode part : Trees.conjuncts(condition)) {
      if (!functions.anyCall(part) && functions.isRepeatable(part)) {
        conditions.add(part.deepCopy());
      }
    }
    ShortCircuit.apply(condition, functions::anyCall);
    conditions.add(condition);
    select.set("where_clause", Nodes.and(conditions));
    String planned = context.parser().write(select).substring(HEAD.length());
    return sql.substring(0, start) + " " + planned + " " + sql.substring(end);
  }

  private static Optional<Token> first(List<Token> tokens, String... words) {
    return tokens.stream().filter(token -> Stream.of(words).anyMatch(token::is)).findFirst();
  }

  private static List<Token> outsideParentheses(List<Token> tokens) {
    List<Token> outer = new ArrayList<>();
    int depth = 0;
    for (Token token : tokens) {
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (depth == 0) {
        outer.add(token);
      }
    }
    return outer;
  }
}
