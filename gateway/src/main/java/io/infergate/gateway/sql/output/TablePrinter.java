package io.infergate.gateway.sql.output;

import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/** Aligned columns for a terminal. The first rows set the widths, so that the rest can stream. */
final class TablePrinter implements Printer {
  private static final int MEASURED_ROWS = 1000;

  /** A longer value pushes its own row aside, and not the whole column. */
  private static final int WIDEST_COLUMN = 80;

  private final Writer out;
  private boolean hasPrinted;

  TablePrinter(Writer out) {
    this.out = out;
  }

  @Override
  public void print(Rows rows) throws IOException {
    List<Column> columns = rows.columns();
    List<List<String>> first = new ArrayList<>();
    first.add(columns.stream().map(column -> Terminals.visible(column.name())).toList());
    while (first.size() <= MEASURED_ROWS && rows.next()) {
      first.add(cells(rows));
    }
    int[] widths = new int[columns.size()];
    for (List<String> row : first) {
      Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(WIDEST_COLUMN, width(row.get(i)))));
    }
    first.add(1, Arrays.stream(widths).mapToObj("─"::repeat).toList());
    out.write(hasPrinted ? "\n" : "");
    hasPrinted = true;
    for (List<String> row : first) {
      write(row, columns, widths);
    }
    while (rows.next()) {
      write(cells(rows), columns, widths);
    }
  }

  private static List<String> cells(Rows rows) {
    return IntStream.range(0, rows.columns().size())
        .mapToObj(i -> Terminals.visible(Objects.toString(Summaries.of(rows, i), "NULL")))
        .toList();
  }

  private void write(List<String> cells, List<Column> columns, int[] widths) throws IOException {
    StringJoiner line = new StringJoiner("  ", "", "\n");
    for (int i = 0; i < widths.length; i++) {
      String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
      boolean isLast = i == widths.length - 1;
      line.add(
          columns.get(i).isNumber()
              ? padding + cells.get(i)
              : cells.get(i) + (isLast ? "" : padding));
    }
    out.write(line.toString());
  }

  private static int width(String text) {
    return text.codePoints().map(WCWidth::wcwidth).sum();
  }
}
