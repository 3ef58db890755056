package io.infergate.gateway.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.Json;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads and writes whole JSON documents, within limits, with errors that never quote them. */
public final class JsonDocuments {
  static final int MOST_NUMBER_CHARACTERS = 1000;
  private static final int MOST_LEVELS = 64;
  private static final int MOST_TOKENS = 10_000_000;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MOST_LEVELS)
                  .maxTokenCount(MOST_TOKENS)
                  .maxNumberLength(MOST_NUMBER_CHARACTERS)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          // Keys are users' data, which must not pile up in a table that outlives the request.
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  /** Starts on a value's first token, and stops on its last. */
  @FunctionalInterface
  public interface Reading<T> {
    T from(JsonParser parser) throws IOException;
  }

  /** Writes one value. */
  @FunctionalInterface
  public interface Writing {
    void to(JsonGenerator generator) throws IOException;
  }

  private JsonDocuments() {}

  /**
   * Reads exactly one document.
   *
   * @param what names it in errors, such as "the body"
   * @param fault what to call a document that is malformed or over a limit
   */
  public static <T> T read(ByteString document, String what, Fault fault, Reading<T> reading) {
    try (JsonParser parser = JSON.createParser(document.newInput())) {
      if (parser.nextToken() == null) {
        throw new UdfException(fault, what + " is empty, where JSON is expected");
      }
      T value = reading.from(parser);
      if (parser.nextToken() != null) {
        throw new UdfException(fault, what + " holds more than one JSON document");
      }
      return value;
    } catch (StreamConstraintsException e) {
      // Jackson names the limit and its value, then its own method.
      String limit = e.getOriginalMessage().replaceFirst(", from `.*`", "");
      throw new UdfException(fault, what + " is over a limit: " + limit);
    } catch (IOException e) {
      throw new UdfException(fault, what + " is not valid JSON" + place(e));
    }
  }

  public static ByteString write(Writing writing) {
    ByteString.Output bytes = ByteString.newOutput();
    try (JsonGenerator generator = generator(bytes)) {
      writing.to(generator);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteString();
  }

  /** For a document that is written in several steps. */
  public static JsonGenerator generator(ByteString.Output target) {
    try {
      return JSON.createGenerator(target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The value at the parser, as it stands. */
  public static Json capture(JsonParser parser) throws IOException {
    ByteString.Output text = ByteString.newOutput();
    try (JsonGenerator generator = generator(text)) {
      copy(parser, generator);
    }
    return new Json(text.toByteString().toStringUtf8());
  }

  /** Jackson's own copy would round numbers to doubles. */
  private static void copy(JsonParser parser, JsonGenerator generator) throws IOException {
    int depth = 0;
    do {
      JsonToken token = parser.currentToken();
      if (token.isNumeric()) {
        generator.writeNumber(parser.getText());
      } else {
        generator.copyCurrentEvent(parser);
      }
      depth += (token.isStructStart() ? 1 : 0) - (token.isStructEnd() ? 1 : 0);
    } while (depth > 0 && parser.nextToken() != null);
  }

  private static String place(IOException failure) {
    JsonLocation at = failure instanceof JsonProcessingException json ? json.getLocation() : null;
    return at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
  }
}
