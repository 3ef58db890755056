package io.infergate.gateway.sql.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One line for each result: an array with an object for each row. */
final class JsonPrinter implements Printer {
  // A result that fails midway must not look complete.
  private final JsonFactory json =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT, StreamWriteFeature.AUTO_CLOSE_TARGET)
          .build();
  private final Writer out;

  JsonPrinter(Writer out) {
    this.out = out;
  }

  @Override
  public void print(Rows rows) throws IOException {
    List<String> keys = distinctNames(rows.columns());
    try (JsonGenerator generator = json.createGenerator(out)) {
      generator.writeStartArray();
      while (rows.next()) {
        generator.writeStartObject();
        for (int i = 0; i < keys.size(); i++) {
          generator.writeFieldName(keys.get(i));
          writeValue(generator, rows, i);
        }
        generator.writeEndObject();
      }
      generator.writeEndArray();
      generator.writeRaw('\n');
    }
  }

  private void writeValue(JsonGenerator generator, Rows rows, int index) throws IOException {
    Column column = rows.columns().get(index);
    if (column.isBlob()) {
      generator.writeObject(rows.blob(index));
      return;
    }
    String text = column.isNested() ? rows.json(index) : rows.text(index);
    if (text == null) {
      generator.writeNull();
    } else if (column.isNested()) {
      copy(text, generator);
    } else if (column.isBoolean() || (column.isNumber() && isFinite(text))) {
      generator.writeRawValue(text);
    } else if (column.isNumber()) {
      generator.writeString(text.endsWith("nan") ? "NaN" : text.replace("inf", "Infinity"));
    } else {
      generator.writeString(text);
    }
  }

  /** Puts a document on one line, with NaN and the infinities, which JSON lacks, as strings. */
  private void copy(String document, JsonGenerator generator) throws IOException {
    try (JsonParser parser = json.createParser(document)) {
      while (parser.nextToken() != null) {
        if (!parser.currentToken().isNumeric()) {
          generator.copyCurrentEvent(parser);
        } else if (isFinite(parser.getText())) {
          generator.writeNumber(parser.getText());
        } else {
          generator.writeString(parser.getText());
        }
      }
    }
  }

  private static boolean isFinite(String number) {
    return Character.isDigit(number.charAt(number.length() - 1));
  }

  /** Readers keep only one value of a key that occurs twice. */
  private static List<String> distinctNames(List<Column> columns) {
    Set<String> names = new LinkedHashSet<>();
    for (Column column : columns) {
      String name = column.name();
      for (int copy = 1; !names.add(name); copy++) {
        name = column.name() + "_" + copy;
      }
    }
    return List.copyOf(names);
  }
}
