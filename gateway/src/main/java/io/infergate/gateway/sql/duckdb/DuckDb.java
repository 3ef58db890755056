package io.infergate.gateway.sql.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.infergate.gateway.sql.duckdb.CApi.Handle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An embedded database and its one connection. Other threads may only interrupt it. */
public final class DuckDb implements AutoCloseable {
  private static final int GLOBAL_SCOPE = 1;

  private final Handles handles = new Handles();
  private final Handle connection;
  private final Pointer factory;
  // DuckDB calls into these for as long as it is open.
  private final List<Registration> registrations = new ArrayList<>();

  /** Opens or creates a database file; without one, the database lives in memory. */
  public DuckDb(@Nullable Path file) {
    try {
      Handle environment = handles.add(CApi.own("environment", "environment_create"));
      Handle instance = handles.add(CApi.own("instance", "instance_create", environment));
      Pointer config = CApi.borrow("instance_get_config", instance);
      CApi.call(
          "config_set_option_text", config, "autoinstall_known_extensions", "false", GLOBAL_SCOPE);
      CApi.call("instance_attach", instance, null, Objects.toString(file, ":memory:"), null, true);
      this.connection = handles.add(CApi.own("connection", "connection_create", instance));
      this.factory = CApi.borrow("connection_get_factory", connection);
    } catch (RuntimeException e) {
      handles.close();
      throw e;
    }
  }

  public void register(ScalarFunction function) {
    registrations.add(new Registration(function, connection, factory));
  }

  /** Plans one statement and starts it. {@code planned} runs in between. */
  public Rows execute(String sql, Runnable planned) {
    try (Handle statement = parse(sql)) {
      Handle result =
          CApi.own("result", "statement_execute", connection, statement, null, null, 0L);
      try {
        planned.run();
      } catch (RuntimeException e) {
        result.close();
        throw e;
      }
      return new Rows(factory, result);
    }
  }

  /** Runs one statement to its end, and gives its rows as text with NULL left empty. */
  public List<List<String>> query(String sql) {
    try (Rows rows = execute(sql, () -> {})) {
      List<List<String>> all = new ArrayList<>();
      while (rows.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 0; column < rows.columns().size(); column++) {
          row.add(Objects.toString(rows.text(column), ""));
        }
        all.add(row);
      }
      return all;
    }
  }

  /** The columns that a statement would give. Nothing runs, and a failure ends no transaction. */
  public List<Column> describe(String sql) {
    try (Handle statement = parse(sql)) {
      long[] schema = {0};
      CApi.call("statement_bind", connection, statement, schema, null);
      try (Handle owned = new Handle("schema", new Pointer(schema[0]))) {
        return Column.of(owned);
      }
    }
  }

  /** The tokens of any text, without its comments, unless one is left open. */
  @SuppressWarnings("EnumOrdinal")
  public List<Token> tokenize(String sql) {
    byte[] bytes = sql.getBytes(UTF_8);
    List<Token> tokens = new ArrayList<>();
    try (Handle iterator = CApi.own("token_iterator", "tokenize_sql", connection, sql)) {
      int[] type = {0};
      long[] offset = {0};
      for (int bytesSeen = 0, charsSeen = 0; ; ) {
        int length = (int) CApi.number("token_iterator_next", iterator, type, offset);
        Token.Kind kind = Token.Kind.values()[type[0]];
        if (kind == Token.Kind.END) {
          return tokens;
        }
        int from = (int) offset[0];
        int start = charsSeen + new String(bytes, bytesSeen, from - bytesSeen, UTF_8).length();
        String text = new String(bytes, from, length, UTF_8);
        bytesSeen = from + length;
        charsSeen = start + text.length();
        boolean isUnclosed =
            bytesSeen == bytes.length && text.startsWith("/*") && !text.endsWith("*/");
        if (kind != Token.Kind.COMMENT || isUnclosed) {
          tokens.add(new Token(kind, text, start, charsSeen));
        }
      }
    }
  }

  public void interrupt() {
    CApi.call("connection_interrupt", connection);
  }

  @Override
  public void close() {
    handles.close();
    registrations.clear();
  }

  private Handle parse(String sql) {
    if (sql.indexOf(0) >= 0) {
      throw new SqlException("the SQL holds a NUL character; is it saved as UTF-8?");
    }
    byte[] text = Native.toByteArray(sql, UTF_8);
    try (Handle statements = CApi.own("statement_iterator", "parse_sql", connection, text)) {
      return Objects.requireNonNull(
          CApi.next("sql_statement", "statement_iterator_next", statements), sql);
    }
  }
}
