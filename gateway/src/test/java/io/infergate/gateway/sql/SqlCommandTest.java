package io.infergate.gateway.sql;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.gateway.cli.Main;
import io.infergate.gateway.testing.TestServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code infergate sql} as users run it. */
class SqlCommandTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));

  private record Outcome(int status, String out, String err) {}

  @TempDir private Path folder;
  private Path config;

  @BeforeEach
  void leaveTheUsersCacheAlone() throws IOException {
    config = Files.writeString(folder.resolve("config.yaml"), "cache: {dir: none}");
  }

  @Test
  void theDemoFindsTheObjectsAndTheCaptions() throws IOException {
    Outcome demo =
        sql("--format", "csv", "--", fromRoot(Files.readString(ROOT.resolve("samples/demo.sql"))));

    assertThat(demo.out.lines().map(line -> line.replaceAll(",-?\\d+\\.\\d+", "")))
        .containsExactly(
            "object_name,confidence_score,x_min,y_min,x_max,y_max",
            "person",
            "cat",
            "cup",
            "dining table",
            "spoon",
            "",
            "img_id,text_id",
            "astronaut.jpg,1",
            "cat.jpg,2",
            "coffee.jpg,3",
            "rocket.jpg,4");
  }

  @Test
  void theManualsStatementsRunAndEachQueryGivesRows() throws IOException {
    String script =
        Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(ROOT.resolve("docs/sql.md")))
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining());
    String contained = fromRoot(script).replace("'objects.", "'" + folder + "/objects.");

    Outcome manual = sql("--format", "json", "--", contained);

    assertThat(manual.status).as(manual.err).isZero();
    assertThat(manual.out.lines()).hasSizeGreaterThan(8).allMatch(line -> line.startsWith("[{"));
    assertThat(folder.resolve("objects.parquet")).exists();
  }

  @Test
  void aTableIsAlignedAndShortensBlobsAndVectors() {
    String query =
        """
        SELECT * FROM (VALUES ('漢字', 1.5, 'abc'::BLOB, range(20)::FLOAT[]),
                              ('a' || chr(27) || chr(10), -10.5, NULL, [1])) t(text, n, b, v)
        """;
    assertThat(sql(query).out)
        .isEqualTo(
            """
            text         n  b          v
            ───────  ─────  ─────────  ────────────────────────────
            漢字       1.5  <3 bytes>  [0.0, 1.0, 2.0, … 20 values]
            a\\x1b\\n  -10.5  NULL       [1.0]
            """);
  }

  @Test
  void csvQuotesWhatItMustAndWritesNoFormula() {
    String query =
        "SELECT '=1+1' AS \"@a\", -1 AS n, 'x,\"y\"' AS q, '' AS e, NULL AS z, 'a'::BLOB b";
    assertThat(sql("--format", "csv", query).out)
        .isEqualTo("'@a,n,q,e,z,b\n'=1+1,-1,\"x,\"\"y\"\"\",\"\",,YQ==\n");
  }

  @Test
  void jsonHasALineForEachResult() {
    String script =
        """
        CREATE TABLE t AS SELECT 1 AS a, '"' AS a_1, [1.5, 'nan'::DOUBLE] AS l, '-inf'::FLOAT AS f;
        SELECT *, 2 AS a, {k: NULL} AS s, true AS b, 'a'::BLOB AS x FROM t;
        FROM t WHERE false
        """;
    assertThat(sql("--format", "json", script).out)
        .isEqualTo(
            """
            [{"a":1,"a_1":"\\"","l":[1.5,"NaN"],"f":"-Infinity","a_2":2,"s":{"k":null},"b":true,"x":"YQ=="}]
            []
            """);
  }

  @Test
  void jsonHasBase64ForBlobsAtAnyDepth() {
    String query =
        """
        SELECT [b, NULL] AS l, {'a, "b': [union_value(k := b)], t: '\\x00'} AS s,
          map([b], [row(1.5, b)]) AS m
        FROM (SELECT '\\x00a\\x5C'::BLOB AS b)
        """;
    assertThat(sql("--format", "json", query).out)
        .isEqualTo(
            """
            [{"l":["AGFc",null],"s":{"a, \\"b":[{"k":"AGFc"}],"t":"\\\\x00"},"m":{"AGFc":[1.5,"AGFc"]}}]
            """);
  }

  @Test
  void aQueryMayStartWithAComment() {
    assertThat(sql("-- One.\nSELECT 1 AS a", "--format", "csv").out).isEqualTo("a\n1\n");
    assertThat(sql("--formt", "csv").err).contains("Unknown option");
  }

  @Test
  void htmlEscapesTextAndShowsImages() {
    String query =
        """
        SELECT '<script>&"' AS "<b>", content AS "a""b", 'text'::BLOB
        FROM read_blob('samples/photos/cat.jpg')
        """;
    assertThat(sql("--format", "html", fromRoot(query)).out)
        .contains("<th>&lt;b&gt;</th>", "<td>&lt;script&gt;&amp;&quot;</td>", "&lt;4 bytes&gt;")
        .contains("<img alt=\"a&quot;b\" src=\"data:image/jpeg;base64,/9j/")
        .doesNotContain("<script>")
        .endsWith("</html>\n");
  }

  @Test
  void aFailureEndsTheScriptWithItsLineAndNoStackTrace() throws IOException {
    String script = "\uFEFFSELECT 1 AS a;\r\n\r\nSELECT plus_int(2147483647, 1);\r\nSELECT 2;";
    Path file = Files.writeString(folder.resolve("a.sql"), script);

    Outcome outcome = sql("--format", "csv", "-f", file.toString());

    assertThat(outcome.status).isOne();
    assertThat(outcome.out).isEqualTo("a\n1\n");
    assertThat(outcome.err.lines())
        .containsExactly(
            "infergate: " + file + ":3: plus_int failed on row 1: the sum does not fit an INT");
  }

  @Test
  void aFileThatCannotBeReadIsNamed() throws IOException {
    Path wide = Files.writeString(folder.resolve("wide.sql"), "SELECT 1", UTF_16);
    assertThat(sql("-f", wide.toString()).err).contains("wide.sql is not UTF-8");
    assertThat(sql("-f", "absent.sql").err).contains("cannot read absent.sql");
  }

  @Test
  void aClosingLineCountsSkippedRows() {
    Outcome outcome = sql("SELECT count(try_plus_int(2147483647, range)) FROM range(4)");
    assertThat(outcome.status).isZero();
    assertThat(outcome.err.lines())
        .containsExactly("Skipped 3 rows: 3 by try_plus_int: the sum does not fit an INT");
  }

  @Test
  void aDatabaseKeepsItsTables() {
    String database = folder.resolve("kept.db").toString();
    assertThat(sql("--database", database, "CREATE TABLE t AS SELECT plus_int(1, 2) AS n").out)
        .isEmpty();
    assertThat(sql("--database", database, "--format", "csv", "FROM t").out).isEqualTo("n\n3\n");
  }

  @Test
  void aServerSuppliesTheFunctions() throws Exception {
    try (TestServer server = new TestServer(new CountingFunctions())) {
      String url = "http://127.0.0.1:" + server.server.port();
      assertThat(sql("--server", url, "--format", "csv", "SELECT words('a b')").out)
          .isEqualTo("words\na\nb\n");
    }
  }

  private static String fromRoot(String script) {
    return script.replace("'samples/", "'" + ROOT + "/samples/");
  }

  private Outcome sql(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] all =
        Stream.concat(Stream.of("sql", "--config", config.toString()), Stream.of(arguments))
            .toArray(String[]::new);
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), all);
    return new Outcome(status, out.toString(), err.toString());
  }
}
