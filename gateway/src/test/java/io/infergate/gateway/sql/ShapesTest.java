package io.infergate.gateway.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.sql.duckdb.Quote;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** What queries give. The files hold a query and its outcome on each line. */
class ShapesTest extends SessionTestBase {
  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "shapes.txt", delimiterString = "==>", quoteCharacter = '`')
  void givesTheseRows(String query, String expected) {
    var wanted = Splitter.on(", ").omitEmptyStrings().splitToList(expected);
    if (query.contains("ORDER BY")) {
      assertThat(rows(query)).containsExactlyElementsOf(wanted);
    } else {
      assertThat(rows(query)).containsExactlyInAnyOrderElementsOf(wanted);
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "columns.txt", delimiterString = "==>", quoteCharacter = '`')
  void namesTheseColumns(String query, String expected) {
    rows(query);
    assertThat(String.join(", ", header)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "errors.txt", delimiterString = "==>", quoteCharacter = '`')
  void failsWithThisMessageAndGoesOn(String query, String expected) {
    failureOf(query).hasMessageContaining(expected);
    assertThat(rows("SELECT twice(id) FROM texts")).containsExactly("2", "4", "6");
  }

  @Test
  void anErrorPointsIntoTheUsersText() {
    failureOf("SELECT objects(img)\nFROM photos\nWHERE  nmae = 'cat'")
        .hasMessageEndingWith("LINE 3: WHERE  nmae = 'cat'\n               ^");
  }

  @Test
  void anErrorPointsAtNoInnocentName() {
    failureOf("SELECT or_zero(id),\n  twice(text)\nFROM texts")
        .hasMessageEndingWith("LINE 2:   twice(text)\n          ^");
    failureOf("SELECT words(text)\nFROM texts t\nWHERE t.nope = 1")
        .hasMessageEndingWith("LINE 3: WHERE t.nope = 1\n                ^");
    failureOf("SELECT twice(id), words(text),\n  twice(text)\nFROM texts")
        .hasMessageContaining("twice(VARCHAR)")
        .hasMessageNotContaining("LINE 1");
  }

  @Test
  void copiesToParquetAndReadsIt(@TempDir Path folder) {
    String file = Quote.text(folder.resolve("found.parquet").toString());
    rows("COPY (SELECT id, img, objects(img) FROM photos WHERE name = 'cat') TO " + file);
    assertThat(rows("SELECT id, score, size(img) FROM " + file))
        .containsExactly("2 21 2", "3 30 3", "6 60 6", "7 72 7");
  }

  @Test
  void aStoredViewHasOnlyPublicNamesAndWorksInTheNextSession(@TempDir Path folder) {
    session.close();
    session = new Session(catalogue, new CallPath(), folder.resolve("kept.db"));
    photos(8);
    rows(
        "CREATE VIEW cats AS SELECT id, objects(img) AS (what, points), upper(words('a'))"
            + " FROM photos WHERE what = 'cat' AND fits(img, 'ab')");
    session.close();
    session = new Session(catalogue, new CallPath(), folder.resolve("kept.db"));

    assertThat(rows("SELECT sql FROM duckdb_views() WHERE NOT internal"))
        .singleElement()
        .asString()
        .contains("objects(")
        .doesNotContain("infergate");
    assertThat(rows("FROM cats")).containsExactly("2 cat 21 A", "7 cat 72 A");
    assertThat(rows("FROM kept.main.cats ORDER BY id")).containsExactly("2 cat 21 A", "7 cat 72 A");
  }

  @Test
  void countsTheRowsThatTryFunctionsSkip() {
    rows("INSERT INTO photos VALUES (8, 'x'), (9, 'y')");
    assertThat(rows("SELECT count(try_size(img)), count(*) FROM photos")).containsExactly("8 10");
    assertThat(session.skippedRows()).containsOnlyKeys("try_size: not a photo").containsValue(2L);
  }

  @Test
  void installsNoExtension() {
    assertThat(rows("SELECT current_setting('autoinstall_known_extensions')"))
        .containsExactly("false");
  }
}
