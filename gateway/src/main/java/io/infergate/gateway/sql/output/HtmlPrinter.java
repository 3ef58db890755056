package io.infergate.gateway.sql.output;

import com.google.common.html.HtmlEscapers;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.api.model.Pictures;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.Base64;

/** One page that needs no other file, with a table for each result and thumbnails for images. */
final class HtmlPrinter implements Printer {
  private static final int THUMBNAIL_PIXELS = 480;
  private static final String HEAD =
      """
      <!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
            content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>infergate results</title>
      <style>
        :root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
        body { margin: 1.5rem }
        table { border-collapse: collapse; margin-bottom: 2rem }
        th, td { padding: .4rem .8rem; border-bottom: 1px solid #8884; text-align: left }
        th { position: sticky; top: 0; background: Canvas }
        td { white-space: pre-wrap; overflow-wrap: break-word; max-width: 40rem }
        .number { text-align: right; font-variant-numeric: tabular-nums }
        .null { color: GrayText; font-style: italic }
        img { display: block; max-width: 360px; max-height: 270px; border-radius: 4px }
      </style>
      """;

  private final Writer out;
  private final Pictures pictures;
  private boolean hasHead;

  HtmlPrinter(Writer out, Pictures pictures) {
    this.out = out;
    this.pictures = pictures;
  }

  @Override
  public void print(Rows rows) throws IOException {
    writeHead();
    StringBuilder header = new StringBuilder("<table>\n<thead><tr>");
    for (Column column : rows.columns()) {
      header.append("<th").append(style(column)).append('>');
      header.append(escape(column.name())).append("</th>");
    }
    out.write(header + "</tr></thead>\n<tbody>\n");
    while (rows.next()) {
      StringBuilder row = new StringBuilder("<tr>");
      for (int i = 0; i < rows.columns().size(); i++) {
        row.append("<td").append(style(rows.columns().get(i))).append('>');
        row.append(content(rows, i)).append("</td>");
      }
      out.write(row + "</tr>\n");
    }
    out.write("</tbody>\n</table>\n");
  }

  @Override
  public void finish() throws IOException {
    writeHead();
    out.write("</html>\n");
  }

  private void writeHead() throws IOException {
    out.write(hasHead ? "" : HEAD);
    hasHead = true;
  }

  private String content(Rows rows, int index) {
    Column column = rows.columns().get(index);
    byte[] blob = column.isBlob() ? rows.blob(index) : null;
    if (blob != null) {
      return thumbnail(blob, column);
    }
    String text = Summaries.of(rows, index);
    return text == null ? "<span class=\"null\">NULL</span>" : escape(text);
  }

  private String thumbnail(byte[] blob, Column column) {
    try {
      byte[] jpeg = pictures.thumbnail(Image.of(blob), THUMBNAIL_PIXELS).bytes();
      return "<img alt=\"%s\" src=\"data:image/jpeg;base64,%s\">"
          .formatted(escape(column.name()), Base64.getEncoder().encodeToString(jpeg));
    } catch (UdfException failure) {
      if (!failure.fault().isOfRow()) {
        throw failure;
      }
      return escape(Summaries.ofBlob(blob));
    }
  }

  private static String style(Column column) {
    return column.isNumber() ? " class=\"number\"" : "";
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }
}
