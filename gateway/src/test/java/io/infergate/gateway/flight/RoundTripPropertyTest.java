package io.infergate.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.gateway.flight.dialect.Dialect;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.function.Traits;
import io.infergate.gateway.testing.Batches;
import io.infergate.gateway.testing.TestServer;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Values of generated types come back from an identity function unchanged, in each dialect. */
class RoundTripPropertyTest {
  private static final List<String> TEXTS =
      List.of("", "a", "naïve 猫 🐈", "it's \"quoted\"\0", "x".repeat(5000));

  private final Random random = new Random(20270102);

  @Test
  void everyValueComesBack() {
    List<SqlFunction> functions =
        IntStream.range(0, 200).mapToObj(n -> identity("f" + n, type(3))).toList();
    try (TestServer server = new TestServer(new Catalogue(functions), Map.of());
        RemoteGateway remote =
            new RemoteGateway("127.0.0.1:" + server.server.port(), Optional.empty());
        TestServer relay = new TestServer(remote.catalogue(), Map.of())) {
      for (SqlFunction function : functions) {
        SqlType type = function.result().type();
        int rows = random.nextInt(10) == 0 ? 300 : random.nextInt(8);
        Object[] values = Stream.generate(() -> value(type, true)).limit(rows).toArray();
        Object expected = comparable(Arrays.asList(values));
        for (Dialect dialect : List.of(TestServer.DATABEND, TestServer.RISINGWAVE)) {
          var answer = server.exchange(dialect, function.name(), List.of(Batches.each(values)));
          assertThat(comparable(answer.columns().get(0)))
              .as("%s%s", dialect.prefix(), type.sql())
              .isEqualTo(expected);
        }
        assertThat(comparable(relay.call(function.name(), Batches.each(values))))
            .as("remote %s", type.sql())
            .isEqualTo(expected);
      }
    }
  }

  private static SqlFunction identity(String name, SqlType type) {
    Body.PerRow body = arguments -> arguments[0];
    return new SqlFunction(
        name,
        "",
        List.of(Parameter.required("value", type)),
        new Result(type, Cardinality.ONE),
        new Traits(true, false, new Lane()),
        body);
  }

  private SqlType type(int depth) {
    return switch (random.nextInt(depth == 0 ? 6 : 12)) {
      case 0 -> {
        int precision = 1 + random.nextInt(38);
        yield new DecimalType(precision, random.nextInt(precision + 1));
      }
      case 1 -> {
        int dimensions = random.nextInt(4);
        yield new EmbeddingType(() -> dimensions);
      }
      case 6, 7 -> new ListType(type(depth - 1), random.nextBoolean());
      case 8, 9 ->
          new MapType(
              pick(List.of(Scalar.VARCHAR, Scalar.TINYINT, Scalar.DATE, new DecimalType(9, 2))),
              type(depth - 1));
      case 10, 11 ->
          new StructType(
              IntStream.rangeClosed(0, random.nextInt(3))
                  .mapToObj(i -> new Member("m" + i, type(depth - 1), random.nextBoolean()))
                  .toList());
      default -> pick(List.of(Scalar.values()));
    };
  }

  private Object value(SqlType type, boolean nullable) {
    if (nullable && random.nextInt(4) == 0) {
      return null;
    }
    if (type instanceof DecimalType decimal) {
      BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(decimal.precision()));
      return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
    }
    if (type instanceof EmbeddingType embedding) {
      int declared = embedding.dimensions().getAsInt();
      float[] values = new float[declared == 0 ? random.nextInt(3) : declared];
      IntStream.range(0, values.length).forEach(i -> values[i] = random.nextFloat());
      return Embedding.of(values);
    }
    if (type instanceof ListType list) {
      return Stream.generate(() -> value(list.element(), list.nullableElements()))
          .limit(random.nextInt(4))
          .toList();
    }
    if (type instanceof MapType map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      IntStream.range(0, random.nextInt(4))
          .forEach(i -> entries.put(value(map.key(), false), value(map.value(), true)));
      return entries;
    }
    if (type instanceof StructType struct) {
      return struct.members().stream()
          .map(member -> value(member.type(), member.nullable()))
          .toList();
    }
    return scalar((Scalar) type);
  }

  private Object scalar(Scalar type) {
    byte[] bytes = new byte[random.nextInt(30)];
    random.nextBytes(bytes);
    Instant instant = Instant.EPOCH.plus(random.nextLong() >> 8, ChronoUnit.MICROS);
    return switch (type) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) random.nextInt();
      case SMALLINT -> (short) random.nextInt();
      case INT -> random.nextInt();
      case BIGINT -> pick(List.of(Long.MIN_VALUE, Long.MAX_VALUE, random.nextLong()));
      case FLOAT -> pick(List.of(Float.NaN, -0f, Float.MIN_VALUE, random.nextFloat()));
      case DOUBLE -> pick(List.of(Double.NEGATIVE_INFINITY, random.nextGaussian()));
      case VARCHAR -> pick(TEXTS);
      case BINARY -> bytes;
      case IMAGE -> Image.of(bytes);
      case JSON -> new Json(pick(List.of("null", "[1, 2.5]", "{\"猫\": \"\\n\"}")));
      case DATE -> LocalDate.ofInstant(instant, ZoneOffset.UTC);
      case TIME -> pick(List.of(LocalTime.MIDNIGHT, LocalTime.ofInstant(instant, ZoneOffset.UTC)));
      case TIMESTAMP -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      case TIMESTAMPTZ -> instant;
    };
  }

  private <T> T pick(List<? extends T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** The same value with equality by content. */
  private static Object comparable(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(RoundTripPropertyTest::comparable).toList();
    }
    if (value instanceof Map<?, ?> map) {
      return List.of(
          comparable(map.keySet().stream().toList()), comparable(map.values().stream().toList()));
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
