package io.infergate.gateway.sql.syntax;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the queries in a statement, since DuckDB has syntax trees for nothing else. */
public final class EmbeddedQueries {
  /** What stands in for the rest of a statement when only its WITH clause is parsed. */
  public static final String PLACEHOLDER = "SELECT 1";

  /**
   * A query from character {@code start} up to {@code end}.
   *
   * @param onlyWith whether it is the WITH clause of an INSERT or the like, plus the placeholder
   */
  public record Span(int start, int end, ObjectNode query, boolean onlyWith) {}

  private final Parser parser;
  private final String sql;
  private final List<Token> tokens;

  private EmbeddedQueries(Parser parser, String sql, List<Token> tokens) {
    this.parser = parser;
    this.sql = sql;
    this.tokens = tokens;
  }

  /** The outermost queries, in order. */
  public static List<Span> in(String sql, List<Token> tokens, Parser parser) {
    Optional<ObjectNode> whole = parser.parse(sql);
    return whole.isPresent()
        ? List.of(new Span(0, sql.length(), whole.get(), false))
        : new EmbeddedQueries(parser, sql, tokens).find();
  }

  private List<Span> find() {
    List<Span> spans = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      boolean isFree = spans.isEmpty() || tokens.get(i).start() >= spans.get(spans.size() - 1).end;
      if (isFree && startsQuery(i)) {
        longestFrom(i).ifPresent(spans::add);
      }
    }
    return spans;
  }

  private boolean startsQuery(int i) {
    if (isAny(i, "(")) {
      return isAny(i - 1, "AS") && isAny(i + 1, "SELECT", "WITH", "FROM", "(");
    }
    if (isAny(i, "FROM")) {
      return isAny(i - 1, "(", "AS") || (isAny(0, "INSERT", "EXPLAIN") && isFirstClause(i));
    }
    return isAny(i, "SELECT", "WITH");
  }

  /** Whether a FROM belongs to no expression, and to no UPDATE or DELETE. */
  private boolean isFirstClause(int from) {
    int depth = 0;
    for (int i = 0; i < from; i++) {
      depth += depthChange(i);
      if (depth == 0 && isAny(i, "UPDATE", "DELETE", "COPY", "VALUES", "RETURNING")) {
        return false;
      }
    }
    return depth == 0;
  }

  private int depthChange(int i) {
    return isAny(i, "(") ? 1 : isAny(i, ")") ? -1 : 0;
  }

  /** Tries each place where the enclosing statement may take over again, the last one first. */
  private Optional<Span> longestFrom(int first) {
    List<Integer> ends = new ArrayList<>();
    int i = first;
    for (int depth = 0; i < tokens.size() && !isAny(i, ";"); i++) {
      depth += depthChange(i);
      if (depth < 0) {
        break;
      }
      boolean resumes =
          isAny(i, "RETURNING", "WITH") || (isAny(i, "ON") && isAny(i + 1, "CONFLICT"));
      if (depth == 0 && i > first && (resumes || isChange(i))) {
        ends.add(0, i);
      }
    }
    ends.add(0, i);
    int start = tokens.get(first).start();
    for (int next : ends) {
      int end = tokens.get(next - 1).end();
      boolean onlyWith = isChange(next);
      Optional<ObjectNode> query =
          parser.parse(sql.substring(start, end) + (onlyWith ? " " + PLACEHOLDER : ""));
      if (query.isPresent()) {
        return Optional.of(new Span(start, end, query.get(), onlyWith));
      }
    }
    return Optional.empty();
  }

  private boolean isChange(int i) {
    return isAny(i, "INSERT", "UPDATE", "DELETE", "MERGE");
  }

  private boolean isAny(int i, String... words) {
    return i >= 0 && i < tokens.size() && Stream.of(words).anyMatch(tokens.get(i)::is);
  }
}
