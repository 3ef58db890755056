package io.infergate.gateway.sql.duckdb;

import java.util.Locale;

/** A token of SQL text, from character {@code start} up to {@code end}. */
public record Token(Kind kind, String text, int start, int end) {
  /** In the order of {@code DUCKDB_V2_TOKEN_TYPE}. */
  public enum Kind {
    INVALID,
    KEYWORD,
    IDENTIFIER,
    STRING,
    NUMBER,
    OPERATOR,
    COMMENT,
    TERMINATOR,
    END
  }

  /** Whether this is that keyword or punctuation, and not a quoted look-alike. */
  public boolean is(String word) {
    return text.equalsIgnoreCase(word);
  }

  public boolean isName() {
    return kind == Kind.KEYWORD || kind == Kind.IDENTIFIER;
  }

  /** A name without its quotes. */
  public String name() {
    boolean quoted = text.length() > 1 && text.startsWith("\"");
    return quoted ? text.substring(1, text.length() - 1).replace("\"\"", "\"") : text;
  }

  /** A name as the catalogue compares it. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
