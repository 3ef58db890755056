package io.infergate.gateway.sql;

import io.infergate.gateway.sql.duckdb.Token;
import java.util.ArrayList;
import java.util.List;

/**
 * A text cut into statements.
 *
 * @param isComplete whether the last statement has its semicolon
 */
public record Script(List<Statement> statements, boolean isComplete) {
  /** A statement without its semicolon, and the line where it starts. */
  public record Statement(String sql, int line) {}

  static Script of(String text, List<Token> tokens) {
    List<Statement> statements = new ArrayList<>();
    int line = 1;
    int counted = 0;
    int first = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i < tokens.size() && !tokens.get(i).is(";")) {
        continue;
      }
      if (i > first) {
        int start = tokens.get(first).start();
        line += (int) text.substring(counted, start).chars().filter(c -> c == '\n').count();
        counted = start;
        int end = i < tokens.size() ? tokens.get(i).start() : text.length();
        statements.add(new Statement(text.substring(start, end).stripTrailing(), line));
      }
      first = i + 1;
    }
    return new Script(statements, tokens.isEmpty() || tokens.get(tokens.size() - 1).is(";"));
  }
}
