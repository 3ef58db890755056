package io.infergate.gateway.sql.shell;

import static java.util.stream.Collectors.joining;

import io.infergate.gateway.sql.Script.Statement;
import io.infergate.gateway.sql.Session;
import io.infergate.gateway.sql.duckdb.Rows;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.output.Printer;
import io.infergate.gateway.sql.output.Terminals;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs statements for a person: results on stdout, and all else on stderr. */
public final class Runner {
  private final Session session;
  private final Printer printer;
  private final Console console;

  /** {@code printer} must write to {@code console}. */
  public Runner(Session session, Printer printer, Console console) {
    this.session = session;
    this.printer = printer;
    this.console = console;
  }

  /**
   * Runs a script up to its first failure, which it reports.
   *
   * @param source the name of the script's file, for messages
   * @return whether all of it ran
   */
  public boolean run(String script, @Nullable String source, boolean showsTime) {
    for (Statement statement : session.split(script).statements()) {
      try {
        run(statement, showsTime);
      } catch (SqlException failure) {
        String place = source == null ? "" : source + ":" + statement.line() + ": ";
        String message = "infergate: " + place + failure.getMessage();
        console.note(
            message.replace('\t', ' ').lines().map(Terminals::visible).collect(joining("\n")));
        return false;
      }
    }
    return true;
  }

  /** Ends the output. */
  public void finish() {
    try {
      printer.finish();
      console.flush();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  private void run(Statement statement, boolean showsTime) {
    AtomicLong printed = new AtomicLong(-1);
    try (Progress progress = new Progress(console, session::rowsAnswered, Ttys::isError)) {
      session.run(statement.sql(), rows -> printed.set(print(rows)));
      if (showsTime) {
        String count = printed.get() < 0 ? "done" : rows(printed.get());
        console.note(String.format(Locale.ROOT, "%s in %.2f s", count, progress.seconds()));
      }
    }
    Map<String, Long> skipped = session.skippedRows();
    if (!skipped.isEmpty()) {
      long total = skipped.values().stream().mapToLong(Long::longValue).sum();
      String causes =
          skipped.entrySet().stream()
              .map(cause -> cause.getValue() + " by " + cause.getKey())
              .collect(joining("; "));
      console.note(Terminals.visible("Skipped " + rows(total) + ": " + causes));
    }
  }

  private long print(Rows rows) {
    try {
      printer.print(rows);
      console.flush();
      return rows.count();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  private static SqlException unwritable(IOException cause) {
    return new SqlException("cannot write the results: " + cause.getMessage(), cause);
  }

  private static String rows(long count) {
    return String.format(Locale.ROOT, "%,d row%s", count, count == 1 ? "" : "s");
  }
}
