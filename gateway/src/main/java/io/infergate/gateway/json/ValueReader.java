package io.infergate.gateway.json;

import static java.time.temporal.ChronoUnit.MICROS;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Utf8;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import io.infergate.gateway.type.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns JSON into canonical values. {@link ValueWriter} is its inverse. */
final class ValueReader {
  /** Well-formed JSON that is not of the type. The message says what is, and quotes no data. */
  static final class Mismatch extends Exception {
    private static final long serialVersionUID = 1L;

    Mismatch(String message) {
      super(message, null, false, false);
    }

    Mismatch(SqlType expected) {
      this("expected " + JsonShape.describe(expected));
    }
  }

  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private ValueReader() {}

  /** Starts on the value's first token and, unless it throws, stops on its last. */
  static @Nullable Object read(SqlType type, JsonParser parser) throws IOException, Mismatch {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      return null;
    }
    boolean fits =
        switch (JsonShape.of(type)) {
          case BOOLEAN -> token.isBoolean();
          case INTEGER -> token.isNumeric();
          case NUMBER ->
              token.isNumeric()
                  || (token == JsonToken.VALUE_STRING && NOT_FINITE.contains(parser.getText()));
          case STRING -> token == JsonToken.VALUE_STRING;
          case ARRAY -> token == JsonToken.START_ARRAY;
          case OBJECT -> token == JsonToken.START_OBJECT;
          case ANY -> true;
        };
    if (!fits) {
      throw new Mismatch(type);
    } else if (type == Scalar.JSON) {
      return JsonDocuments.capture(parser);
    } else if (type instanceof EmbeddingType) {
      return embedding(parser);
    } else if (type instanceof ListType list) {
      return list(list, parser);
    } else if (type instanceof MapType map) {
      return map(map, parser);
    } else if (type instanceof StructType struct) {
      return struct(struct, parser);
    }
    return scalar(type, parser.getText());
  }

  /** A value that JSON holds in one token, from that token's text. */
  static Object scalar(SqlType type, String text) throws Mismatch {
    try {
      if (type instanceof DecimalType decimal) {
        return Values.fit(decimal, number(text));
      }
      return switch ((Scalar) type) {
        case BOOLEAN, JSON -> Values.parse(type, text);
        case TINYINT -> number(text).byteValueExact();
        case SMALLINT -> number(text).shortValueExact();
        case INT -> number(text).intValueExact();
        case BIGINT -> number(text).longValueExact();
        case FLOAT, DOUBLE -> floating(type, text);
        case VARCHAR -> wellFormed(text);
        case BINARY -> Base64.getDecoder().decode(text);
        case IMAGE -> Image.of(Base64.getDecoder().decode(text));
        case DATE -> LocalDate.parse(text);
        case TIME -> LocalTime.parse(text).truncatedTo(MICROS);
        case TIMESTAMP -> LocalDateTime.parse(text).truncatedTo(MICROS);
        case TIMESTAMPTZ -> Instant.parse(text).truncatedTo(MICROS);
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new Mismatch(type);
    }
  }

  private static BigDecimal number(String text) {
    if (text.length() > JsonDocuments.MOST_NUMBER_CHARACTERS) {
      throw new ArithmeticException("too many digits");
    }
    return new BigDecimal(text);
  }

  private static Object floating(SqlType type, String text) {
    Number value = (Number) Values.parse(type, text);
    if (!NOT_FINITE.contains(text) && !Double.isFinite(value.doubleValue())) {
      throw new ArithmeticException("out of range");
    }
    return value;
  }

  /** JSON's escapes can spell half of a surrogate pair, which no other interface could send. */
  private static String wellFormed(String text) {
    var unused = Utf8.encodedLength(text);
    return text;
  }

  private static Embedding embedding(JsonParser parser) throws IOException, Mismatch {
    List<@Nullable Object> elements = list(new ListType(Scalar.FLOAT, false), parser);
    float[] values = new float[elements.size()];
    int count = 0;
    for (Object element : elements) {
      values[count++] = (Float) element;
    }
    return Embedding.of(values);
  }

  private static List<@Nullable Object> list(ListType type, JsonParser parser)
      throws IOException, Mismatch {
    List<@Nullable Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Object element = read(type.element(), parser);
      if (element == null && !type.nullableElements()) {
        throw new Mismatch("the array cannot hold null");
      }
      elements.add(element);
    }
    return elements;
  }

  private static Map<Object, @Nullable Object> map(MapType type, JsonParser parser)
      throws IOException, Mismatch {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      put(entries, scalar(type.key(), parser.currentName()), type.value(), parser);
    }
    return entries;
  }

  private static List<@Nullable Object> struct(StructType type, JsonParser parser)
      throws IOException, Mismatch {
    Map<Object, @Nullable Object> given = new HashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      Member member =
          type.members().stream()
              .filter(candidate -> candidate.name().equals(name))
              .findFirst()
              .orElseThrow(() -> new Mismatch("a key is not one of " + type.columns()));
      put(given, name, member.type(), parser);
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (Member member : type.members()) {
      if (given.get(member.name()) == null && !member.nullable()) {
        throw new Mismatch(member.name() + " cannot be missing or null");
      }
      values.add(given.get(member.name()));
    }
    return values;
  }

  private static void put(
      Map<Object, @Nullable Object> target, Object key, SqlType type, JsonParser parser)
      throws IOException, Mismatch {
    if (target.containsKey(key)) {
      throw new Mismatch("a key occurs twice");
    }
    parser.nextToken();
    target.put(key, read(type, parser));
  }
}
