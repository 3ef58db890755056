package io.infergate.gateway.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.infergate.api.Decimal;
import io.infergate.api.Default;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.SqlFunction;
import java.io.File;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogueBuilderTest {
  @SuppressWarnings("ArrayRecordComponent")
  record Point(double xMin, float[] weights, List<String>[] tags) {}

  record Shape(
      Map<String, Point> pointsByName, @Decimal(precision = 5, scale = 1) BigDecimal area) {}

  static final class Typed {
    @Udf
    public static boolean numbers(byte a, short b, int c, Long d, float e, double f, BigDecimal g) {
      return true;
    }

    @Udf(name = "times")
    public Instant other(LocalDate a, LocalTime b, @Default("2024-01-31T12:00") LocalDateTime c) {
      return Instant.EPOCH.plusNanos(c.getHour() * 1000L + 999);
    }

    @Udf
    public CompletableFuture<Stream<Json>> parseURLPath(byte[] a, Image b, Embedding c) {
      return CompletableFuture.completedFuture(Stream.of());
    }

    @Udf
    public List<Shape> twice(Shape shape) {
      return List.of(shape, shape);
    }

    @Udf
    public Json json(String text) {
      return new Json(text);
    }
  }

  private final Catalogue typed = new CatalogueBuilder().add(Typed.class).build();

  @Test
  void sqlTypesComeFromJavaTypes() {
    String shape =
        "points_by_name MAP(VARCHAR, STRUCT(x_min DOUBLE, weights FLOAT[], tags VARCHAR[][])), area DECIMAL(5, 1)";
    assertThat(typed.functions().stream().map(SqlFunction::signature))
        .containsExactly(
            "json(text VARCHAR) -> JSON",
            "numbers(a TINYINT, b SMALLINT, c INT, d BIGINT, e FLOAT, f DOUBLE, g DECIMAL(38, 9)) -> BOOLEAN",
            "parse_url_path(a BINARY, b BINARY, c FLOAT[]) -> TABLE(JSON)",
            "parse_url_path_url(a BINARY, b VARCHAR, c FLOAT[]) -> TABLE(JSON)",
            "times(a DATE, b TIME [, c TIMESTAMP = 2024-01-31T12:00]) -> TIMESTAMPTZ",
            "twice(shape STRUCT(" + shape + ")) -> TABLE(" + shape + ")");
  }

  @Test
  void nestedValuesConvertBothWays() throws Exception {
    Object shape =
        Arrays.asList(Map.of("a", List.of(1.5, List.of(2f, 3f), List.of(List.of("x")))), null);
    assertThat(call("twice", shape)).isEqualTo(List.of(shape, shape));
    assertThat(call("times", LocalDate.EPOCH, LocalTime.NOON))
        .isEqualTo(Instant.EPOCH.plusNanos(12_000));
  }

  @Test
  void valuesThatDoNotFitAreRefused() {
    Object nullInPrimitive = Arrays.asList(Map.of("a", Arrays.asList(null, null, null)), null);
    assertThatThrownBy(() -> call("twice", nullInPrimitive))
        .hasMessage("shape: a NULL stands where DOUBLE cannot be NULL");
    for (String text : List.of("", "{", "1 2", "{a: 1}", "\"open", "\"\\x\"")) {
      assertThatThrownBy(() -> call("json", text), "JSON %s", text)
          .hasMessageStartingWith("its result is unusable: a JSON value");
    }
  }

  static final class Unsupported {
    @Udf
    public int broken(List<File> files) {
      return 0;
    }
  }

  static final class Nothing {
    @Udf
    public void broken() {}
  }

  static final class BadDefault {
    @Udf
    public int broken(@Default("many") int count) {
      return 0;
    }
  }

  static final class OptionalFirst {
    @Udf
    public int broken(@Default("1") int a, int b) {
      return 0;
    }
  }

  static final class Duplicate {
    @Udf(name = "json")
    public int broken() {
      return 0;
    }
  }

  static final class Reserved {
    @Udf(name = "try_it")
    public int broken() {
      return 0;
    }
  }

  static final class Hidden {
    @Udf
    int broken() {
      return 0;
    }
  }

  static final class NullPrimitive {
    @Udf(seesNulls = true)
    public int broken(int a) {
      return 0;
    }
  }

  static final class NotABatch {
    @Udf(batch = true)
    public List<Integer> broken(int a) {
      return List.of();
    }
  }

  static final class WrongPreparation {
    public String prepare(int a) {
      return "";
    }

    @Udf
    public int broken(@PreparedBy("prepare") int a) {
      return 0;
    }
  }

  record Tree(List<Tree> children) {}

  static final class Recursive {
    @Udf
    public int broken(Tree tree) {
      return 0;
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(Unsupported.class, "parameter files: java.io.File has no SQL type"),
        arguments(Nothing.class, "void has no SQL type"),
        arguments(BadDefault.class, "parameter count: the default \"many\" is no INT"),
        arguments(OptionalFirst.class, "parameter b: it is required, but follows an optional one"),
        arguments(Duplicate.class, "the name json is taken by " + Typed.class.getName() + ".json"),
        arguments(Reserved.class, "the name 'try_it' must be"),
        arguments(Hidden.class, "must be public"),
        arguments(NullPrimitive.class, "a function that sees NULLs cannot take int"),
        arguments(NotABatch.class, "a batch function takes Lists"),
        arguments(WrongPreparation.class, "prepare must return one int"),
        arguments(Recursive.class, "contains itself"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeNamesItsClassAndMethod(Class<?> type, String message) {
    assertThatThrownBy(() -> new CatalogueBuilder().add(Typed.class).add(type))
        .isInstanceOf(DefinitionException.class)
        .hasMessageStartingWith(type.getName() + ".broken: ")
        .hasMessageContaining(message);
  }

  private Object call(String name, Object... arguments) throws Exception {
    return ((Body.PerRow) typed.resolve(name).function().body()).call(arguments);
  }
}
