package io.infergate.gateway.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import io.infergate.gateway.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/** Writes canonical values to a vector whose field came from {@link ArrowTypes} or a dialect. */
public final class ColumnWriter {
  /** Sets a value that is not null. Indices only go up, and those skipped are null. */
  @FunctionalInterface
  private interface Setter {
    void set(int index, Object value);

    default void setOrSkip(int index, @Nullable Object value) {
      if (value != null) {
        set(index, value);
      }
    }
  }

  private final SqlType type;
  private final FieldVector vector;

  public ColumnWriter(SqlType type, FieldVector vector) {
    this.type = type;
    this.vector = vector;
  }

  /** Replaces the vector's content. */
  public void write(int count, IntFunction<@Nullable Object> values) {
    vector.setInitialCapacity(Math.max(1, vector.getChildrenFromFields().isEmpty() ? count : 16));
    vector.allocateNew();
    Setter setter = setter(type, vector);
    for (int index = 0; index < count; index++) {
      setter.setOrSkip(index, values.apply(index));
    }
    vector.setValueCount(count);
  }

  private static Setter setter(SqlType type, FieldVector vector) {
    if (type instanceof ListType list) {
      return list(list.element(), (ListVector) vector, value -> (List<?>) value);
    }
    if (type instanceof MapType map) {
      return list(map.entry(), (ListVector) vector, ColumnWriter::entries);
    }
    if (type instanceof StructType struct) {
      return struct(struct, (StructVector) vector);
    }
    if (type instanceof EmbeddingType) {
      return embedding(vector);
    }
    return scalar(type, vector);
  }

  private static Setter list(SqlType element, ListVector vector, Function<Object, List<?>> items) {
    Setter child = setter(element, vector.getDataVector());
    return (index, value) -> {
      List<?> elements = items.apply(value);
      int next = vector.startNewValue(index);
      for (Object item : elements) {
        child.setOrSkip(next++, item);
      }
      vector.endValue(index, elements.size());
    };
  }

  private static List<?> entries(Object map) {
    return ((Map<?, ?>) map)
        .entrySet().stream().map(e -> Arrays.asList(e.getKey(), e.getValue())).toList();
  }

  private static Setter struct(StructType type, StructVector vector) {
    Setter[] members = new Setter[type.members().size()];
    Arrays.setAll(
        members, i -> setter(type.members().get(i).type(), vector.getChildrenFromFields().get(i)));
    return (index, value) -> {
      vector.setIndexDefined(index);
      for (int i = 0; i < members.length; i++) {
        members[i].setOrSkip(index, ((List<?>) value).get(i));
      }
    };
  }

  private static Setter embedding(FieldVector vector) {
    Float4Vector floats = (Float4Vector) vector.getChildrenFromFields().get(0);
    return (index, value) -> {
      Embedding embedding = (Embedding) value;
      int start =
          vector instanceof FixedSizeListVector fixed
              ? fixed.startNewValue(index)
              : ((ListVector) vector).startNewValue(index);
      for (int i = 0; i < embedding.dimensions(); i++) {
        floats.setSafe(start + i, embedding.get(i));
      }
      if (vector instanceof ListVector list) {
        list.endValue(index, embedding.dimensions());
      }
    };
  }

  private static Setter scalar(SqlType type, FieldVector vector) {
    if (vector instanceof VariableWidthFieldVector bytes) {
      return (index, value) -> bytes.setSafe(index, bytes(value));
    }
    if (!(type instanceof Scalar scalar)) {
      return (index, value) -> ((DecimalVector) vector).setSafe(index, (BigDecimal) value);
    }
    return switch (scalar) {
      case BOOLEAN ->
          (index, value) -> ((BitVector) vector).setSafe(index, (Boolean) value ? 1 : 0);
      case TINYINT, SMALLINT, INT, BIGINT ->
          (index, value) ->
              ((BaseIntVector) vector).setWithPossibleTruncate(index, ((Number) value).longValue());
      case FLOAT, DOUBLE ->
          (index, value) ->
              ((FloatingPointVector) vector)
                  .setSafeWithPossibleTruncate(index, ((Number) value).doubleValue());
      case DATE ->
          (index, value) ->
              ((DateDayVector) vector).setSafe(index, (int) ((LocalDate) value).toEpochDay());
      case TIME ->
          (index, value) ->
              ((TimeMicroVector) vector).setSafe(index, ((LocalTime) value).toNanoOfDay() / 1000);
      case TIMESTAMP, TIMESTAMPTZ ->
          (index, value) ->
              ((TimeStampVector) vector).setSafe(index, Values.micros(instant(value)));
      case VARCHAR, BINARY, IMAGE, JSON ->
          throw new IllegalStateException(type.sql() + " cannot go in " + vector.getField());
    };
  }

  private static Instant instant(Object value) {
    return value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) value;
  }

  /** Some engines take decimals or times as text. */
  private static byte[] bytes(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    if (value instanceof Image image) {
      return image.bytes();
    }
    String text;
    if (value instanceof Json json) {
      text = json.text();
    } else if (value instanceof BigDecimal number) {
      text = number.toPlainString();
    } else if (value instanceof LocalTime time) {
      text = DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else {
      text = (String) value;
    }
    return text.getBytes(UTF_8);
  }
}
