package io.infergate.gateway.sql;

import io.infergate.api.UdfException;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.sql.bridge.Bridge;
import io.infergate.gateway.sql.bridge.Execution;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.Rows;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.rewrite.ErrorText;
import io.infergate.gateway.sql.rewrite.Rewriter;
import io.infergate.gateway.sql.rewrite.Rewriter.Rewritten;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A DuckDB database with a catalogue's functions. One thread runs its statements. */
public final class Session implements AutoCloseable {
  private static final long RESIDENT_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final DuckDb database;
  private final CallPath callPath;
  private final Rewriter rewriter;
  private volatile Execution execution;

  /** Opens or creates a database file. Without one, the database lives in memory. */
  public Session(Catalogue catalogue, CallPath callPath, @Nullable Path file) {
    this.callPath = callPath;
    this.execution = new Execution(callPath, RESIDENT_BYTES);
    this.database = new DuckDb(file);
    this.rewriter = new Rewriter(catalogue, database);
    try {
      // Or filters would gather small chunks into large ones: of photos, and in spite of a LIMIT.
      database.query("SET enable_caching_operators = false");
      Bridge.register(catalogue, database, () -> execution);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  public Script split(String text) {
    return Script.of(text, database.tokenize(text));
  }

  /** Runs a statement to its end, and lets {@code reader} read any result. */
  public void run(String statement, Consumer<Rows> reader) {
    Execution current = new Execution(callPath, RESIDENT_BYTES);
    execution = current;
    Rewritten rewritten = null;
    try (current) {
      rewritten = rewriter.rewrite(statement);
      // The execution closes first, so that DuckDB's threads stop waiting for functions.
      try (Rows rows = database.execute(rewritten.planned(), current::planned);
          current) {
        if (rows.isQueryResult()) {
          reader.accept(rows);
        }
        while (rows.next()) {
          // A statement takes effect when its result ends.
        }
      }
    } catch (SqlException e) {
      Optional<UdfException> cause = current.failure();
      throw cause.isPresent() ? explain(cause.get()) : restate(e, statement, rewritten);
    }
  }

  /** Stops the running statement, from any thread. */
  public void cancel() {
    execution.cancel();
    database.interrupt();
  }

  /** How many input rows the functions have answered in the running or the last statement. */
  public long rowsAnswered() {
    return execution.rowsAnswered();
  }

  /** How many rows the {@code try_} functions skipped in the last statement, by cause. */
  public Map<String, Long> skippedRows() {
    return execution.skippedRows();
  }

  @Override
  public void close() {
    database.close();
  }

  private static SqlException explain(UdfException failure) {
    return new SqlException(failure.getMessage(), failure);
  }

  private SqlException restate(SqlException failure, String statement, @Nullable Rewritten done) {
    if (done != null && done.planned().equals(statement)) {
      return failure;
    }
    String message = failure.getMessage();
    if (done != null && message.startsWith("Binder Error")) {
      try {
        var unused = database.describe(done.expanded());
      } catch (SqlException inPublicNames) {
        message = inPublicNames.getMessage();
      }
    }
    return new SqlException(
        ErrorText.restate(message, statement, database.tokenize(statement)), failure);
  }
}
