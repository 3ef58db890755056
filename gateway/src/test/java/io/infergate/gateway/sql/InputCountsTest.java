package io.infergate.gateway.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.gateway.sql.duckdb.Quote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions see only the rows that need them, once each. */
class InputCountsTest extends SessionTestBase {
  private static final String VIEW = "CREATE VIEW found AS SELECT id, objects(img) FROM photos;";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT objects(img) FROM photos WHERE name <> '' AND id % 100 = 3",
        "SELECT objects(img) FROM photos WHERE id IN (SELECT 100 * range FROM range(10))",
        "SELECT name FROM photos LEFT JOIN objects(img) ON true WHERE id % 100 = 3",
        "SELECT objects(img) FROM photos JOIN range(0, 1000, 100) ON range = id",
        "FROM (SELECT id, objects(img) FROM photos) WHERE id % 100 = 3",
        "WITH a AS (SELECT id, objects(img) FROM photos), b AS (FROM a) FROM b WHERE id % 100 = 3",
        VIEW + "FROM found WHERE id % 100 = 3",
        "SELECT id FROM photos WHERE size(img) > 0 AND id % 100 = 3",
        "SELECT id FROM photos WHERE size(img) > 0 OR id % 100 <> 3",
        "SELECT objects(img) FROM photos WHERE divides(id, 100)",
        "SELECT CASE WHEN id % 100 = 3 THEN size(img) END FROM photos",
        "SELECT coalesce(CASE WHEN id > 9 THEN 0 END, size(img)) FROM photos",
        "SELECT if(id < 10, size(img), 0) FROM photos",
        "SELECT size(img) FROM photos ORDER BY twice(id) DESC LIMIT 10",
        "SELECT size(img) FROM photos LIMIT 10 OFFSET 500",
        "SELECT size(img) FROM photos QUALIFY row_number() OVER (ORDER BY id) <= 10",
        "SELECT objects(img) FROM photos USING SAMPLE 10 ROWS",
        "DELETE FROM photos WHERE size(img) < 0 AND id % 100 = 3",
        "DELETE FROM photos WHERE size(img) < 0 OR id % 100 <> 3 RETURNING id",
        "DELETE FROM photos USING range(0, 1000, 100) WHERE size(img) < 0 AND range = id",
        "UPDATE photos SET id = 0 WHERE size(img) < 0 AND id % 100 = 3",
        "WITH k AS (FROM range(10)) UPDATE photos SET id = 0 WHERE size(img) < 0 AND id IN (FROM k)",
      })
  void tenRowsOfAThousandAreLookedAt(String query) {
    photos(1000);
    rows(query);
    assertThat(inputs("objects") + inputs("size")).isEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT objects(img) FROM photos LIMIT 5",
        "SELECT objects(img) FROM photos WHERE name = 'cat' LIMIT 5",
        "SELECT id, name FROM photos LEFT JOIN objects(img) ON true LIMIT 5",
        "SELECT id FROM photos WHERE size(img) % 2 = 0 LIMIT 5",
        "FROM (SELECT id, size(img) AS s FROM photos) WHERE s > 3 LIMIT 5",
        "WITH a AS (SELECT objects(img) FROM photos) FROM a LIMIT 5",
        VIEW + "FROM found WHERE id > 200000 LIMIT 5",
        "CREATE TABLE t AS SELECT objects(img) FROM photos LIMIT 5; FROM t",
        "SELECT objects(img) FROM photos UNION ALL SELECT 'none', 0 LIMIT 5",
        "SELECT p.id FROM photos p JOIN texts ON fits(img, text) LIMIT 5",
      })
  void limitFiveLooksAtFewRowsOfALargeTable(String query) {
    photos(400_000);
    assertThat(rows(query)).hasSize(5);
    assertThat(inputs("objects") + inputs("size") + inputs("photo")).isBetween(1, 32);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT size(img), size(img) + 1 FROM photos",
        "SELECT size(p.img) FROM photos p WHERE size(img) >= 0 ORDER BY SIZE(img)",
        "SELECT size(img) AS s FROM photos WHERE s >= 0",
        "SELECT CASE WHEN size(img) > 3 THEN size(img) END FROM photos",
        "SELECT CASE WHEN id > 3 THEN size(img) END, size(img) FROM photos",
        "SELECT size(img) FROM photos WHERE id < 3 OR size(img) > 0",
        "SELECT size(img), count(*), max(size(img)) FROM photos WHERE size(img) >= 0 GROUP BY 1",
        "FROM (SELECT size(img) AS s FROM photos) WHERE s >= 0",
        "SELECT objects(img) AS a, objects(img) AS b FROM photos",
        "SELECT size(img), words(text) FROM photos, texts",
        "SELECT size(img), up_to(id + 1) FROM photos",
        "SELECT objects(img) FROM photos, texts",
        "SELECT size(img) FROM photos p JOIN (FROM range(8) a, range(5) b) r(k) ON p.id = k",
      })
  void eachOfEightPhotosIsLookedAtOnce(String query) {
    rows(query);
    assertThat(inputs("objects") + inputs("size")).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT p.id, t.id FROM photos p JOIN texts t ON fits(p.img, t.text) = TRUE     | 3000 | 50
          SELECT gap(img, text) FROM texts, photos WHERE fits(img, text)                 | 3000 | 50
          SELECT t.id FROM photos LEFT JOIN texts t ON fits(img, text)                   | 3000 | 50
          SELECT t.id FROM photos FULL JOIN texts t ON fits(img, concat(text, 1))         | 3000 | 50
          SELECT max(gap(img, text)) FROM photos, texts GROUP BY text                    | 3000 | 50
          SELECT list_dot_product(photo_vector(img), text_vector(text)) FROM photos, texts | 3000 | 50
          FROM photos p JOIN texts t ON fits(img, text) AND p.id % 100 = 0 AND t.id < 7  |   30 |  7
          FROM photos p LEFT JOIN texts t ON fits(img, text) WHERE p.id % 100 = 0        |   30 | 50
          FROM photos p LEFT JOIN texts t ON fits(img, text) AND p.id % 100 = 0          |   30 | 50
          FROM photos p JOIN texts t ON fits(img, text) AND p.id // 10 = t.id // 10      |   50 | 50
          FROM photos p JOIN texts t ON fits(img, text) AND divides(p.id, 100)           |   30 | 50
          SELECT CASE WHEN p.id < 9 THEN fits(img, text) END FROM photos p, texts        |    9 | 50
          """)
  void aJoinPreparesEachRowThatItNeedsOnce(String query, int photos, int texts) {
    photos(3000);
    rows(
        "CREATE OR REPLACE TABLE texts AS SELECT range id, repeat('x', id) AS text FROM range(50)");
    rows(query);
    assertThat(inputs("photo")).isEqualTo(photos);
    assertThat(inputs("text")).isEqualTo(texts);
  }

  @Test
  void threadsShareWhatEitherHasPrepared() {
    photos(300_000);
    assertThat(
            rows(
                "SELECT count(*) FROM photos p JOIN texts t ON p.id % 4 = t.id AND fits(img, text)"))
        .containsExactly("45000");
    assertThat(inputs("photo")).isEqualTo(225_000);
    assertThat(inputs("text")).isEqualTo(3);
  }

  @Test
  void aJoinCarriesKeysAndNoImages() {
    String plan =
        String.join(
            "",
            rows("EXPLAIN (FORMAT json) SELECT t.id FROM photos JOIN texts t ON fits(img, text)"));
    // A plan lists the operators above a join before it.
    String aboveJoin = plan.substring(0, plan.indexOf("CROSS_PRODUCT"));
    assertThat(aboveJoin).doesNotContain("img");
    assertThat(plan).contains("img");
  }

  @Test
  void aBadPhotoFailsOnlyThePairsThatNeedIt() {
    rows("INSERT INTO photos VALUES (8, 'bad')");
    assertThat(rows("SELECT count(*) FROM photos JOIN texts USING (id) WHERE fits(img, text)"))
        .containsExactly("1");
    assertThat(rows("SELECT count(*) FROM photos JOIN texts ON try_fits(img, text)"))
        .containsExactly("5");
    assertThat(session.skippedRows()).containsValue(3L);
  }

  @Test
  void filesAreWorkedOnSideBySideAndStopAtALimit(@TempDir Path folder) throws IOException {
    for (int i = 0; i < 200; i++) {
      Files.writeString(folder.resolve("%03d.jpg".formatted(i)), Integer.toString(i));
    }
    String files = " FROM read_blob(" + Quote.text(folder + "/*.jpg") + ")";
    rows("CREATE VIEW files AS SELECT *" + files);
    assertThat(rows("SELECT bool_and(has_company(content)) FROM files")).containsExactly("true");
    assertThat(rows("SELECT *, size(content)::VARCHAR" + files))
        .hasSize(200)
        .isEqualTo(rows("SELECT *, decode(content)" + files));
    assertThat(rows("SELECT objects(content)" + files + " LIMIT 5")).hasSize(5);
    assertThat(inputs("objects")).isLessThanOrEqualTo(32);
  }
}
