package io.infergate.gateway.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Image;
import io.infergate.gateway.sql.CountingFunctions.Found;
import io.infergate.gateway.sql.QueryGenerator.Sql;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * Generated queries must give what plain DuckDB gives over tables of precomputed results. For a
 * longer run, set {@code -Dsql.queries} and {@code -Dsql.seed}.
 */
class RewritePropertyTest extends SessionTestBase {
  private static final int QUERIES = Integer.getInteger("sql.queries", 120);
  private static final int SEED = Integer.getInteger("sql.seed", 1);
  private static final int PHOTOS = 9;
  private static final List<String> TEXTS = List.of("", "a", "ab", "abc");
  private static final List<String> INPUTS =
      List.of(
          """
          CREATE OR REPLACE TABLE photos AS
          SELECT range AS id, nullif(range % 3, 2) AS kind, encode(nullif(range, 4)::VARCHAR) AS img
          FROM range(9) UNION ALL SELECT 3, 0, '3'::BLOB
          """,
          """
          CREATE OR REPLACE TABLE texts AS
          FROM (VALUES (1, 'a'), (2, 'abc'), (3, NULL), (NULL, '')) v(id, text)
          """);

  @Test
  void generatedQueriesAgreeWithPlainDuckDb() {
    try (DuckDb plain = new DuckDb(null)) {
      INPUTS.forEach(this::rows);
      INPUTS.forEach(plain::query);
      precompute(plain);
      List<String> disagreements = new ArrayList<>();
      int withRows = 0;
      for (int seed = SEED; seed < SEED + QUERIES; seed++) {
        Sql query = new QueryGenerator(new Random(seed * 7919L)).query(1);
        List<String> expected =
            plain.query(query.withTables()).stream()
                .map(
                    row ->
                        String.join(" ", row.stream().map(v -> v.isEmpty() ? "NULL" : v).toList()))
                .toList();
        List<String> actual = rowsOrFailure(query.withCalls());
        if (!sorted(actual).equals(sorted(expected))) {
          disagreements.add(
              "%nseed %d: %s%n  gave %.300s%n  not %.300s"
                  .formatted(seed, query.withCalls(), sorted(actual), sorted(expected)));
        }
        withRows += expected.isEmpty() ? 0 : 1;
      }
      assertThat(disagreements).isEmpty();
      assertThat(withRows).isGreaterThan(QUERIES / 2);
    }
  }

  private List<String> rowsOrFailure(String query) {
    try {
      return rows(query);
    } catch (SqlException e) {
      return List.of(e.getMessage());
    }
  }

  private static List<String> sorted(List<String> rows) {
    return rows.stream().sorted().toList();
  }

  /** Calls the Java methods directly. Scalars become maps, which any clause can read. */
  private void precompute(DuckDb plain) {
    List<String> objects = new ArrayList<>();
    List<String> sizes = new ArrayList<>();
    List<String> gaps = new ArrayList<>();
    for (int photo = 0; photo < PHOTOS; photo++) {
      Image image = Image.of(Integer.toString(photo).getBytes(UTF_8));
      sizes.add("'%d': %d".formatted(photo, functions.size(image)));
      for (Found found : functions.objects(image, 0)) {
        objects.add("('%d'::BLOB, '%s', %d)".formatted(photo, found.name(), found.score()));
      }
      for (String text : TEXTS) {
        float gap = functions.gap(functions.photoVector(image), functions.textVector(text));
        gaps.add("'%d/%s': %d".formatted(photo, text, (int) gap));
      }
    }
    List<String> doubled = new ArrayList<>();
    List<String> counted = new ArrayList<>();
    for (long x = 0; x < 50; x++) {
      long bound = x;
      doubled.add(x + ": " + functions.twice(x));
      functions.upTo(x).forEach(value -> counted.add("(" + bound + ", " + value + ")"));
    }
    plain.query("CREATE TABLE objects_of(photo, name, score) AS VALUES " + commas(objects));
    plain.query("CREATE TABLE up_to_of(bound, score) AS VALUES " + commas(counted));
    plain.query("CREATE MACRO look_up_twice(x) AS (MAP {" + commas(doubled) + "})[x]");
    plain.query("CREATE MACRO look_up_size(x) AS (MAP {" + commas(sizes) + "})[decode(x)]");
    plain.query(
        "CREATE MACRO look_up_gap(x, y) AS (MAP {" + commas(gaps) + "})[decode(x) || '/' || y]");
    plain.query("CREATE MACRO look_up_fits(x, y) AS look_up_gap(x, y) = 0");
  }

  private static String commas(List<String> parts) {
    return String.join(", ", parts);
  }
}
