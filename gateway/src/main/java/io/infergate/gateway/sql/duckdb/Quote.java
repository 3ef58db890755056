package io.infergate.gateway.sql.duckdb;

/** Writes names and texts into SQL. */
public final class Quote {
  private Quote() {}

  public static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String text(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
