package io.infergate.gateway.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.api.Json;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Readers of the types that have no children. Each is empty if the vector cannot hold its type. */
final class ScalarCells {
  private ScalarCells() {}

  static Optional<Cells> of(SqlType type, ValueVector vector) {
    if (type instanceof DecimalType decimal) {
      return decimal(decimal, vector);
    }
    return switch ((Scalar) type) {
      case BOOLEAN ->
          vector instanceof BitVector bits ? Optional.of(i -> bits.get(i) != 0) : Optional.empty();
      case TINYINT -> integer(vector, Scalar.TINYINT, Byte.SIZE, value -> (byte) value);
      case SMALLINT -> integer(vector, Scalar.SMALLINT, Short.SIZE, value -> (short) value);
      case INT -> integer(vector, Scalar.INT, Integer.SIZE, value -> (int) value);
      case BIGINT -> integer(vector, Scalar.BIGINT, Long.SIZE, value -> value);
      case FLOAT ->
          vector instanceof FloatingPointVector floats
              ? Optional.of(i -> (float) floats.getValueAsDouble(i))
              : integer(vector, Scalar.BIGINT, Long.SIZE, value -> (float) value);
      case DOUBLE ->
          vector instanceof FloatingPointVector floats
              ? Optional.of(floats::getValueAsDouble)
              : integer(vector, Scalar.BIGINT, Long.SIZE, value -> (double) value);
      case VARCHAR -> text(vector, text -> text);
      case BINARY -> ByteCells.binary(vector, ByteCells::copy);
      case IMAGE -> ByteCells.binary(vector, RecentImages::of);
      case JSON ->
          text(vector, Json::new)
              .or(
                  () ->
                      ByteCells.binary(
                          vector, bytes -> new Json(new String(ByteCells.copy(bytes), UTF_8))));
      case DATE -> date(vector);
      case TIME -> time(vector).or(() -> text(vector, LocalTime::parse));
      case TIMESTAMP -> timestamp(vector, at -> LocalDateTime.ofInstant(at, ZoneOffset.UTC));
      case TIMESTAMPTZ -> timestamp(vector, at -> at);
    };
  }

  /** Any width will do while the values fit, since clients such as pyarrow default to 64 bits. */
  private static Optional<Cells> integer(
      ValueVector vector, Scalar type, int bits, LongFunction<Object> box) {
    if (!(vector instanceof BaseIntVector integers) || NarrowDecimals.scale(vector).isPresent()) {
      return Optional.empty();
    }
    boolean wrapsAround = vector instanceof UInt8Vector;
    int spare = Long.SIZE - bits;
    return Optional.of(
        index -> {
          long value = integers.getValueAsLong(index);
          if (value << spare >> spare != value || (wrapsAround && value < 0)) {
            throw new IllegalArgumentException("a number does not fit " + type.sql());
          }
          return box.apply(value);
        });
  }

  private static Optional<Cells> decimal(DecimalType type, ValueVector vector) {
    IntFunction<BigDecimal> number;
    if (vector.getField().getType() instanceof ArrowType.Decimal) {
      number = index -> (BigDecimal) vector.getObject(index);
    } else if (vector instanceof BaseIntVector digits && !(vector instanceof UInt8Vector)) {
      int scale = NarrowDecimals.scale(vector).orElse(0);
      number = index -> BigDecimal.valueOf(digits.getValueAsLong(index), scale);
    } else {
      return text(vector, text -> Values.parse(type, text));
    }
    return Optional.of(index -> Values.fit(type, number.apply(index)));
  }

  private static Optional<Cells> text(ValueVector vector, Function<String, Object> convert) {
    return ByteCells.text(vector, bytes -> convert.apply(new String(ByteCells.copy(bytes), UTF_8)));
  }

  private static Optional<Cells> date(ValueVector vector) {
    if (vector instanceof DateDayVector days) {
      return Optional.of(index -> LocalDate.ofEpochDay(days.get(index)));
    }
    if (vector instanceof DateMilliVector millis) {
      return Optional.of(
          index -> LocalDate.ofInstant(Instant.ofEpochMilli(millis.get(index)), ZoneOffset.UTC));
    }
    return Optional.empty();
  }

  private static Optional<Cells> time(ValueVector vector) {
    if (!(vector.getField().getType() instanceof ArrowType.Time time)) {
      return Optional.empty();
    }
    IntToLongFunction ticks = ticks(vector);
    long nanosPerTick = unit(time.getUnit()).getDuration().toNanos();
    return Optional.of(
        index -> LocalTime.ofNanoOfDay(Math.multiplyExact(ticks.applyAsLong(index), nanosPerTick)));
  }

  private static Optional<Cells> timestamp(ValueVector vector, Function<Instant, Object> convert) {
    if (!(vector.getField().getType() instanceof ArrowType.Timestamp timestamp)) {
      return Optional.empty();
    }
    IntToLongFunction ticks = ticks(vector);
    ChronoUnit unit = unit(timestamp.getUnit());
    return Optional.of(index -> convert.apply(Instant.EPOCH.plus(ticks.applyAsLong(index), unit)));
  }

  private static IntToLongFunction ticks(ValueVector vector) {
    return ((BaseFixedWidthVector) vector).getTypeWidth() == Integer.BYTES
        ? index -> vector.getDataBuffer().getInt(4L * index)
        : index -> vector.getDataBuffer().getLong(8L * index);
  }

  private static ChronoUnit unit(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> ChronoUnit.SECONDS;
      case MILLISECOND -> ChronoUnit.MILLIS;
      case MICROSECOND -> ChronoUnit.MICROS;
      case NANOSECOND -> ChronoUnit.NANOS;
    };
  }
}
