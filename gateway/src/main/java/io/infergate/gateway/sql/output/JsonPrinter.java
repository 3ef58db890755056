package io.infergate.gateway.sql.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.Rows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.util.Base64;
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
      copy(text, new NestedType(column.holdsBlobs() ? column.type() : ""), generator);
    } else if (column.isBoolean() || (column.isNumber() && isFinite(text))) {
      generator.writeRawValue(text);
    } else if (column.isNumber()) {
      generator.writeString(text.endsWith("nan") ? "NaN" : text.replace("inf", "Infinity"));
    } else {
      generator.writeString(text);
    }
  }

  /** Puts a document on one line, with NaN and the infinities, which JSON lacks, as strings. */
  private void copy(String document, NestedType type, JsonGenerator generator) throws IOException {
    try (JsonParser parser = json.createParser(document)) {
      parser.nextToken();
      copyValue(parser, type, generator);
    }
  }

  private static void copyValue(JsonParser parser, NestedType type, JsonGenerator generator)
      throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_ARRAY) {
      generator.writeStartArray();
      for (int i = 0; parser.nextToken() != JsonToken.END_ARRAY; i++) {
        copyValue(parser, type.element(i), generator);
      }
      generator.writeEndArray();
    } else if (token == JsonToken.START_OBJECT) {
      generator.writeStartObject();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String key = parser.getText();
        generator.writeFieldName(type.key().isBlob() ? base64(key) : key);
        parser.nextToken();
        copyValue(parser, type.member(key), generator);
      }
      generator.writeEndObject();
    } else if (token == JsonToken.VALUE_STRING && type.isBlob()) {
      generator.writeString(base64(parser.getText()));
    } else if (!token.isNumeric()) {
      generator.copyCurrentEvent(parser);
    } else if (isFinite(parser.getText())) {
      generator.writeNumber(parser.getText());
    } else {
      generator.writeString(parser.getText());
    }
  }

  /** DuckDB writes a blob as ASCII, with {@code \xFF} for a backslash and any other byte. */
  private static String base64(String blob) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < blob.length(); ) {
      boolean isEscape = blob.charAt(i) == '\\';
      bytes.write(isEscape ? Integer.parseInt(blob, i + 2, i + 4, 16) : blob.charAt(i));
      i += isEscape ? 4 : 1;
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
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
