package io.infergate.gateway.type;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.Scalar;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes and measures canonical values. A value that does not fit is an {@code
 * IllegalArgumentException}, {@code ArithmeticException} or {@code DateTimeException}.
 */
public final class Values {
  private static final JsonFactory JSON = new JsonFactory();

  private Values() {}

  /** The value that a text stands for: numbers as Java writes them, times as ISO 8601. */
  public static Object parse(SqlType type, String text) {
    if (type instanceof DecimalType decimal) {
      return fit(decimal, new BigDecimal(text));
    }
    if (!(type instanceof Scalar scalar)) {
      throw notText(type);
    }
    return switch (scalar) {
      case BOOLEAN -> parseBoolean(text);
      case TINYINT -> Byte.valueOf(text);
      case SMALLINT -> Short.valueOf(text);
      case INT -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case VARCHAR -> text;
      case JSON -> checked(new Json(text));
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text);
      case TIMESTAMPTZ -> Instant.parse(text);
      case BINARY, IMAGE -> throw notText(type);
    };
  }

  /** The same number at the type's scale, never rounded. */
  public static BigDecimal fit(DecimalType type, BigDecimal value) {
    BigDecimal bare = value.stripTrailingZeros();
    long wholeDigits = bare.signum() == 0 ? 0 : (long) bare.precision() - bare.scale();
    if (bare.scale() > type.scale()) {
      throw new IllegalArgumentException(
          "a number does not fit " + type.sql() + ": it has more decimal places, so round it");
    }
    if (wholeDigits > type.precision() - type.scale()) {
      throw new IllegalArgumentException("a number does not fit " + type.sql());
    }
    return bare.setScale(type.scale());
  }

  /** The same document, once it is known to be JSON; an engine would fail a whole batch on it. */
  public static Json checked(Json json) {
    try (JsonParser parser = JSON.createParser(json.text())) {
      if (parser.nextToken() != null && parser.skipChildren().nextToken() == null) {
        return json;
      }
      throw new IllegalArgumentException("a JSON value must hold exactly one document");
    } catch (IOException e) {
      throw new IllegalArgumentException("a JSON value is malformed", e);
    }
  }

  /** Microseconds since 1970, rounded down. */
  public static long micros(Instant instant) {
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond(), 1_000_000L), instant.getNano() / 1000);
  }

  /** Roughly how many bytes a canonical value takes in Arrow, for cutting messages and pages. */
  public static long weight(@Nullable Object value) {
    long weight = Long.BYTES;
    if (value == null || value instanceof Number) {
      return weight;
    } else if (value instanceof String text) {
      weight += text.length();
    } else if (value instanceof byte[] bytes) {
      weight += bytes.length;
    } else if (value instanceof Image image) {
      weight += image.bytes().length;
    } else if (value instanceof Json json) {
      weight += json.text().length();
    } else if (value instanceof Embedding embedding) {
      weight += (long) Float.BYTES * embedding.dimensions();
    } else if (value instanceof Collection<?> parts) {
      for (Object part : parts) {
        weight += weight(part);
      }
    } else if (value instanceof Map<?, ?> map) {
      weight += weight(map.keySet()) + weight(map.values());
    }
    return weight;
  }

  private static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("neither true nor false");
    };
  }

  private static IllegalArgumentException notText(SqlType type) {
    return new IllegalArgumentException(type.sql() + " cannot be written as text");
  }
}
