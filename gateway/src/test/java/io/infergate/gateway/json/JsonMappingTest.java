package io.infergate.gateway.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JsonMappingTest {
  private static final SqlType POINT =
      new StructType(
          List.of(new Member("x", Scalar.INT, false), new Member("label", Scalar.VARCHAR, true)));
  private static final SqlType FLOATS = new EmbeddingType(() -> 0);

  static Stream<?> exact() {
    return Stream.of(
        arguments(Scalar.BOOLEAN, "true"),
        arguments(Scalar.TINYINT, "-128"),
        arguments(Scalar.SMALLINT, "32767"),
        arguments(Scalar.INT, "null"),
        arguments(Scalar.BIGINT, "9223372036854775807"),
        arguments(Scalar.FLOAT, "0.1"),
        arguments(Scalar.FLOAT, "\"NaN\""),
        arguments(Scalar.DOUBLE, "-0.0"),
        arguments(Scalar.DOUBLE, "\"-Infinity\""),
        arguments(new DecimalType(38, 9), "12345678901234567890123456789.000000001"),
        arguments(new DecimalType(10, 9), "0.000000001"),
        arguments(Scalar.VARCHAR, "\"猫 \\\"\\n\\u0000\""),
        arguments(Scalar.BINARY, "\"AP8=\""),
        arguments(Scalar.IMAGE, "\"\""),
        arguments(Scalar.JSON, "{\"a\":[0.10000000000000000000001,1e400,null,{}]}"),
        arguments(Scalar.DATE, "\"2024-02-29\""),
        arguments(Scalar.TIME, "\"13:45:00\""),
        arguments(Scalar.TIMESTAMP, "\"2024-01-31T13:45:00.000001\""),
        arguments(Scalar.TIMESTAMPTZ, "\"1969-12-31T23:59:59Z\""),
        arguments(FLOATS, "[0.5,\"NaN\"]"),
        arguments(new MapType(Scalar.INT, new ListType(POINT, true)), "{\"2\":[null],\"1\":null}"),
        arguments(POINT, "{\"x\":1,\"label\":null}"));
  }

  @ParameterizedTest
  @MethodSource
  void exact(SqlType type, String json) {
    assertThat(roundTrip(type, json)).isEqualTo(json);
  }

  @Test
  void otherSpellingsOfOneValueAreAccepted() {
    assertThat(roundTrip(Scalar.INT, "2.0e1")).isEqualTo("20");
    assertThat(roundTrip(POINT, "{\"x\": 1}")).isEqualTo("{\"x\":1,\"label\":null}");
    assertThat(roundTrip(Scalar.TIMESTAMPTZ, "\"2024-01-31T13:00:00.0000019+01:00\""))
        .isEqualTo("\"2024-01-31T12:00:00.000001Z\"");
  }

  static Stream<?> refused() {
    return Stream.of(
        arguments(Scalar.INT, "2147483648", "a whole number that fits INT"),
        arguments(Scalar.INT, "1.5", "a whole number"),
        arguments(Scalar.BIGINT, "1e999999999", "a whole number"),
        arguments(Scalar.INT, "\"1\"", "a whole number"),
        arguments(Scalar.BOOLEAN, "1", "true or false"),
        arguments(Scalar.FLOAT, "1e39", "fits FLOAT"),
        arguments(new DecimalType(5, 2), "0.001", "fits DECIMAL(5, 2)"),
        arguments(Scalar.VARCHAR, "\"\\ud800\"", "Unicode text"),
        arguments(Scalar.VARCHAR, "[[1], {\"a\": 2}]", "a string"),
        arguments(Scalar.IMAGE, "\"not base64\"", "base64"),
        arguments(Scalar.DATE, "\"2023-02-29\"", "a date such as"),
        arguments(FLOATS, "[1, null, 2]", "cannot hold null"),
        arguments(new MapType(Scalar.INT, Scalar.INT), "{\"1\": 1, \"01\": 2}", "occurs twice"),
        arguments(POINT, "{\"label\": \"a\"}", "x cannot be missing"),
        arguments(new ListType(POINT, true), "[{\"y\": [[1]]}, {}]", "not one of x INT"));
  }

  /** Reading on to the document's end shows that the parser has not lost its place. */
  @ParameterizedTest
  @MethodSource
  void refused(SqlType type, String json, String cause) {
    assertThat((UdfException) read(type, json))
        .hasMessageStartingWith("argument value: ")
        .hasMessageContaining(cause);
  }

  @Test
  void aBadDocumentIsPlacedButNotQuoted() {
    assertThatThrownBy(() -> read(Scalar.JSON, "[1,\n secret]"))
        .hasMessageMatching("it is not valid JSON at line 2, column \\d+")
        .hasNoCause();
    assertThatThrownBy(() -> read(Scalar.JSON, "1 2")).hasMessageContaining("more than one");
    assertThatThrownBy(() -> read(Scalar.JSON, " ")).hasMessageContaining("empty");
    assertThatThrownBy(() -> read(FLOATS, "[[1")).hasMessageContaining("not valid JSON");
  }

  @Test
  void limitsAreNamed() {
    assertThatThrownBy(() -> read(Scalar.JSON, "[".repeat(100_000)))
        .hasMessageEndingWith("nesting depth (65) exceeds the maximum allowed (64)");
    assertThatThrownBy(() -> read(Scalar.INT, "1".repeat(5000))).hasMessageContaining("(1000)");
  }

  private static Object read(SqlType type, String json) {
    Parameter parameter = Parameter.required("value", type);
    return JsonDocuments.read(
            ByteString.copyFromUtf8(json),
            "it",
            Fault.BAD_INPUT,
            parser -> Optional.ofNullable(Arguments.fromJson(parameter, parser)))
        .orElse(null);
  }

  private static String roundTrip(SqlType type, String json) {
    return JsonDocuments.write(out -> ValueWriter.write(type, read(type, json), out))
        .toStringUtf8();
  }
}
