package io.infergate.gateway.sql.output;

import io.infergate.api.model.Pictures;
import java.io.Writer;
import java.util.function.Supplier;

/** The ways to print results. */
public enum Format {
  TABLE,
  CSV,
  JSON,
  HTML;

  public Printer printer(Writer out, Supplier<Pictures> pictures) {
    return switch (this) {
      case TABLE -> new TablePrinter(out);
      case CSV -> new CsvPrinter(out);
      case JSON -> new JsonPrinter(out);
      case HTML -> new HtmlPrinter(out, pictures.get());
    };
  }
}
