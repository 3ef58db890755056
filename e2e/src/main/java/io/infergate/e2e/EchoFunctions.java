package io.infergate.e2e;

import io.infergate.api.Decimal;
import io.infergate.api.Dimensions;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An identity function for each type that the SDK offers, and one function for each shape. */
public final class EchoFunctions {
  public record Point(int x, String label) {}

  /** Its members' names are SQL keywords. */
  public record Nested(
      Point from,
      List<Point> order,
      Map<String, List<Double>> group,
      Json select,
      @Dimensions(2) Embedding table) {}

  public record Single(String only) {}

  public record Piece(int position, int size, byte first) {}

  @Udf
  public boolean echoBoolean(boolean value) {
    return value;
  }

  @Udf
  public byte echoTinyint(byte value) {
    return value;
  }

  @Udf
  public short echoSmallint(short value) {
    return value;
  }

  @Udf
  public int echoInt(int value) {
    return value;
  }

  @Udf
  public long echoBigint(long value) {
    return value;
  }

  @Udf
  public float echoFloat(float value) {
    return value;
  }

  @Udf
  public double echoDouble(double value) {
    return value;
  }

  @Udf(description = "It's a \\ \"text\";\n-- 猫")
  public String echoVarchar(String value) {
    return value;
  }

  @Udf
  public byte[] echoBinary(byte[] value) {
    return value;
  }

  @Udf
  public Image echoImage(Image value) {
    return value;
  }

  @Udf
  public BigDecimal echoDecimal(BigDecimal value) {
    return value;
  }

  @Udf
  @Decimal(precision = 10, scale = 2)
  public BigDecimal echoMoney(@Decimal(precision = 10, scale = 2) BigDecimal value) {
    return value;
  }

  @Udf
  public LocalDate echoDate(LocalDate value) {
    return value;
  }

  @Udf
  public LocalTime echoTime(LocalTime value) {
    return value;
  }

  @Udf
  public LocalDateTime echoTimestamp(LocalDateTime value) {
    return value;
  }

  @Udf
  public Instant echoInstant(Instant value) {
    return value;
  }

  @Udf
  public Json echoJson(Json value) {
    return value;
  }

  @Udf
  public int[] echoInts(int[] value) {
    return value;
  }

  @Udf
  public String[] echoTexts(String[] value) {
    return value;
  }

  @Udf
  public Map<String, Integer> echoMap(Map<String, Integer> value) {
    return value;
  }

  @Udf
  public Point echoPoint(Point value) {
    return value;
  }

  @Udf
  public Nested echoNested(Nested value) {
    return value;
  }

  @Udf
  public Embedding echoFloats(Embedding value) {
    return value;
  }

  @Udf
  @Dimensions(3)
  public Embedding echoVector(@Dimensions(3) Embedding value) {
    return value;
  }

  @Udf(deterministic = false)
  public int printLine(String line) {
    System.out.println(line);
    return line.length();
  }

  /** What it throws quotes its argument. */
  @Udf
  public int parseNumber(String text) {
    return Integer.parseInt(text);
  }

  /** Its name is a reserved word in Databend. */
  @Udf
  public int sample(int value) {
    return value;
  }

  @Udf
  public List<String> eachText(List<String> texts) {
    return texts;
  }

  @Udf
  public Optional<Single> unlessEmpty(String text) {
    return text.isEmpty() ? Optional.empty() : Optional.of(new Single(text));
  }

  /** As many rows as the first byte says, each telling which input it came from. */
  @Udf
  public Stream<Piece> pieces(byte[] bytes) {
    return IntStream.range(0, bytes[0]).mapToObj(i -> new Piece(i, bytes.length, bytes[0]));
  }

  @Udf(deterministic = false, seesNulls = true)
  public boolean isMissing(String text) {
    return text == null;
  }

  @Udf(deterministic = false, concurrency = 4)
  public int sleepSeconds(int seconds) throws InterruptedException {
    if (seconds < 0) {
      throw new UdfException(Fault.BAD_INPUT, "time runs forwards");
    }
    Thread.sleep(1000L * seconds);
    return seconds;
  }
}
