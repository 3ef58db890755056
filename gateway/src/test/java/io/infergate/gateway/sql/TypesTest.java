package io.infergate.gateway.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Decimal;
import io.infergate.api.Embedding;
import io.infergate.api.Json;
import io.infergate.api.Udf;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.call.CallPath;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Values of every type pass from DuckDB to a function and back. */
class TypesTest extends SessionTestBase {
  public record Point(int x, String label) {}

  @SuppressWarnings("ArrayRecordComponent")
  public record Everything(
      Boolean flag,
      Byte tiny,
      Short small,
      Integer whole,
      Long big,
      Float single,
      Double wide,
      String text,
      byte[] bytes,
      @Decimal(precision = 10, scale = 2) BigDecimal price,
      LocalDate day,
      LocalTime hour,
      LocalDateTime moment,
      Instant instant,
      Json document,
      List<String> tags,
      Map<String, Long> counts,
      Point point,
      Embedding vector) {}

  public static final class Identities {
    @Udf
    public Everything same(Everything value) {
      return value;
    }

    @Udf
    public int bytesIn(byte[] blob) {
      return blob.length;
    }

    @Udf
    public String reverse(String text) {
      return "ours";
    }

    @Udf
    public List<Long> range(long end) {
      return List.of(-end);
    }
  }

  @BeforeEach
  void openWithIdentities() {
    session.close();
    session =
        new Session(new CatalogueBuilder().add(new Identities()).build(), new CallPath(), null);
  }

  @Test
  void everyTypeComesBackUnchanged() {
    rows(
        """
        CREATE TABLE t AS SELECT
          true AS flag, (-128)::TINYINT AS tiny, 300::SMALLINT AS small, 70000 AS whole,
          9007199254740993 AS big, 0.1::FLOAT AS single, 1e300 AS wide, 'é漢😀 and more' AS text,
          '\\x00\\xFF'::BLOB AS bytes, 12.34::DECIMAL(10, 2) AS price, DATE '1969-12-31' AS day,
          TIME '23:59:59.999999' AS hour, TIMESTAMP '2027-01-04 10:00:00.000001' AS moment,
          TIMESTAMPTZ '2027-01-04 10:00:00+02' AS instant, '{"a": [1]}'::JSON AS document,
          ['a', NULL] AS tags, MAP {'k': 1::BIGINT} AS counts, {x: 1, label: 'p'} AS point,
          [0.5, -1]::FLOAT[] AS vector;
        INSERT INTO t (flag) VALUES (NULL)
        """);
    String types = "SELECT column_name, column_type FROM (DESCRIBE %s)";
    assertThat(rows("SELECT same(t) FROM t")).hasSize(2).isEqualTo(rows("FROM t"));
    assertThat(rows(types.formatted("SELECT same(t) FROM t")))
        .isEqualTo(rows(types.formatted("FROM t")));
  }

  @Test
  void aChunkOfLargeBlobsKeepsItsOrder() {
    String blobs =
        "(SELECT n, encode(repeat('x', 100 * n)) AS b FROM generate_series(1, 2500) g(n))";
    assertThat(rows("SELECT count(*) FROM " + blobs + " WHERE bytes_in(b) = 100 * n"))
        .containsExactly("2500");
  }

  @Test
  void aFunctionNamedLikeOneOfDuckDbsTakesItsPlace() {
    assertThat(rows("SELECT reverse('ab'), reverse(t), range(3) FROM (SELECT 'ab' AS t) LIMIT 1"))
        .containsExactly("ours ours -3");
  }
}
