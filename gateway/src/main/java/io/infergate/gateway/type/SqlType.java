package io.infergate.gateway.type;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.IntSupplier;

/**
 * The type of an argument or result, apart from any engine's spelling of it.
 *
 * <p>Between Arrow and a function's own Java types, a value has one canonical form, named at each
 * type below. A canonical value always fits its type, so writing it to Arrow cannot fail.
 */
public sealed interface SqlType {
  /** The type as {@code infergate functions} and error messages show it. */
  String sql();

  /** Types without parameters. Times are whole microseconds. */
  enum Scalar implements SqlType {
    /** {@code Boolean}. */
    BOOLEAN,
    /** {@code Byte}. */
    TINYINT,
    /** {@code Short}. */
    SMALLINT,
    /** {@code Integer}. */
    INT,
    /** {@code Long}. */
    BIGINT,
    /** {@code Float}. */
    FLOAT,
    /** {@code Double}. */
    DOUBLE,
    /** {@code String}. */
    VARCHAR,
    /** {@code byte[]}. */
    BINARY,
    /** {@code Image}, BINARY to every engine. */
    IMAGE,
    /** {@code Json}. */
    JSON,
    /** {@code LocalDate}. */
    DATE,
    /** {@code LocalTime}. */
    TIME,
    /** {@code LocalDateTime}. */
    TIMESTAMP,
    /** {@code Instant}. */
    TIMESTAMPTZ;

    @Override
    public String sql() {
      return this == IMAGE ? BINARY.name() : name();
    }
  }

  /** A {@code BigDecimal} of exactly this scale. */
  record DecimalType(int precision, int scale) implements SqlType {
    @Override
    public String sql() {
      return "DECIMAL(" + precision + ", " + scale + ")";
    }
  }

  /**
   * An {@code Embedding}.
   *
   * @param dimensions its length, or 0 for any. Asking may download a model's settings.
   */
  record EmbeddingType(IntSupplier dimensions) implements SqlType {
    @Override
    public String sql() {
      return "FLOAT[]";
    }
  }

  /** A {@code List} of elements. */
  record ListType(SqlType element, boolean nullableElements) implements SqlType {
    @Override
    public String sql() {
      return element.sql() + "[]";
    }
  }

  /** A {@code Map} in insertion order. Keys are never null; values may be. */
  record MapType(SqlType key, SqlType value) implements SqlType {
    @Override
    public String sql() {
      return "MAP(" + key.sql() + ", " + value.sql() + ")";
    }

    /** Arrow holds a map as a list of these. */
    public StructType entry() {
      return new StructType(
          List.of(new Member("key", key, false), new Member("value", value, true)));
    }
  }

  /** A {@code List} with one value per member. */
  record StructType(List<Member> members) implements SqlType {
    @Override
    public String sql() {
      return "STRUCT(" + columns() + ")";
    }

    /** The members' names and types, between commas. */
    public String columns() {
      return members.stream().map(m -> m.name() + " " + m.type().sql()).collect(joining(", "));
    }
  }

  /** One field of a struct. */
  record Member(String name, SqlType type, boolean nullable) {}
}
