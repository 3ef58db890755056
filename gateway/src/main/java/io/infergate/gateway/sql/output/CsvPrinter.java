package io.infergate.gateway.sql.output;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.Base64;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** RFC 4180 with a header. NULL is an empty field, and an empty text is a pair of quotes. */
final class CsvPrinter implements Printer {
  private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf(",;\"\r\n\t");
  private static final CharMatcher STARTS_FORMULA = CharMatcher.anyOf("=+-@\t\r");

  private final Writer out;
  private boolean hasPrinted;

  CsvPrinter(Writer out) {
    this.out = out;
  }

  @Override
  public void print(Rows rows) throws IOException {
    out.write(hasPrinted ? "\n" : "");
    hasPrinted = true;
    write(rows.columns().stream().map(column -> quoted(inert(column.name()))));
    while (rows.next()) {
      write(IntStream.range(0, rows.columns().size()).mapToObj(i -> field(rows, i)));
    }
  }

  private static String field(Rows rows, int index) {
    Column column = rows.columns().get(index);
    if (column.isBlob()) {
      byte[] blob = rows.blob(index);
      return blob == null ? "" : quoted(Base64.getEncoder().encodeToString(blob));
    }
    String text = rows.text(index);
    return text == null ? "" : quoted(column.isNumber() ? text : inert(text));
  }

  /** A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first. */
  private static String inert(String text) {
    return !text.isEmpty() && STARTS_FORMULA.matches(text.charAt(0)) ? "'" + text : text;
  }

  private static String quoted(String text) {
    return text.isEmpty() || NEEDS_QUOTES.matchesAnyOf(text)
        ? '"' + text.replace("\"", "\"\"") + '"'
        : text;
  }

  private void write(Stream<String> fields) throws IOException {
    out.write(fields.collect(joining(",", "", "\n")));
  }
}
