package io.infergate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.gateway.testing.Sources;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
  private record Outcome(int status, String out, String err) {}

  @TempDir private Path folder;

  @Test
  void theDocsSnippetsCompileAndRunFromTheFunctionsFolder() throws IOException {
    Path page = Path.of(System.getProperty("project.root"), "docs/writing-functions.md");
    Sources.jar(
        folder,
        Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(page))
            .results()
            .map(block -> block.group(1))
            .toList());

    assertThat(run("", "functions").out())
        .contains(
            "to_celsius(fahrenheit DOUBLE) -> DOUBLE\n    Degrees Fahrenheit in Celsius",
            "days(first DATE [, count INT = 7]) -> TABLE(day DATE, weekend BOOLEAN)",
            "lengths(texts VARCHAR) -> INT",
            "is_duplicate(a BINARY, b BINARY) -> BOOLEAN");
    String query = "SELECT to_celsius(212) AS c, lengths('abc') AS n, days(DATE '2027-01-03', 2)";
    assertThat(run("", "sql", "--format", "csv", query).out().lines())
        .containsExactly("c,n,day,weekend", "100.0,3,2027-01-03,true", "100.0,3,2027-01-04,false");
  }

  @Test
  void aMistakeInAJarStopsStartUpWithOneLine() throws IOException {
    Sources.jar(
        folder,
        List.of("public class Clash { @io.infergate.api.Udf public int plusInt() { return 0; } }"));

    assertFails(run("", "serve"), "Clash.plusInt", "the name plus_int is taken");
  }

  @Test
  void aMissingGpuStopsWhatWouldComputeAndNothingElse() throws IOException {
    String gpu = "device: cuda:99";

    assertFails(run(gpu, "serve", "--port", "0"), "device is cuda:99, but ");
    assertFails(run(gpu, "numaflow", "plus_int"), "device is cuda:99, but ");
    assertThat(run(gpu, "functions").status()).isZero();
    assertFails(run("device: gpu", "functions"), "device must be auto, cpu, cuda or cuda:N");
  }

  @Test
  void exportNamesWhatItCannotFind() throws IOException {
    String out = folder.resolve("out").toString();
    String file = Files.createFile(folder.resolve("photo.jpg")).toString();

    assertFails(run("", "export", out, "absent.jpg"), "cannot export", "absent.jpg");
    assertFails(run("", "export", out, file, "--model", "absent"), "no model is named 'absent'");
  }

  @Test
  void aJarDoesNotSeeTheGatewaysLibraries() throws IOException {
    Sources.jar(
        folder,
        List.of(
            """
            public class Peek {
              public Peek() { new com.fasterxml.jackson.core.JsonFactory(); }
              @io.infergate.api.Udf public int peek() { return 0; }
            }"""));

    assertFails(run("", "functions"), "Peek", "NoClassDefFoundError");
  }

  @Test
  void twoVersionsOfAJarAreNamed() throws IOException {
    var source =
        List.of("public class Twice { @io.infergate.api.Udf public int one() { return 1; } }");
    Sources.jar(folder, source);
    Sources.jar(folder, source);

    assertFails(run("", "functions"), "Twice is in both " + folder, ".jar; remove one");
  }

  @Test
  void aFileThatIsNoJarIsNamed() throws IOException {
    Files.writeString(folder.resolve("broken.jar"), "<html>404</html>");

    assertFails(run("", "functions"), "broken.jar is not a readable jar");
  }

  @Test
  void anUnknownKeyIsNamed() throws IOException {
    assertFails(run("prot: 1", "functions"), "unknown key prot");
  }

  @Test
  void databendsStatementsHoldAPlaceholderForTheToken() throws IOException {
    String statements =
        run("auth: {token: s3cret}", "ddl", "databend", "--address", "gateway:1").out();

    assertThat(statements)
        .doesNotContain("s3cret")
        .contains(
            """
            CREATE OR REPLACE FUNCTION try_is_match_with_threshold (BINARY, VARCHAR, DOUBLE)
              RETURNS BOOLEAN
              LANGUAGE java IMMUTABLE HANDLER = 'try_is_match/3' \
            HEADERS = ('authorization' = 'Bearer <token>') ADDRESS = 'http://gateway:1'
            """,
            "RETURNS VECTOR(768)");
  }

  @Test
  void risingWaveRetriesScalarsAndHasTableFunctions() throws IOException {
    assertThat(run("", "ddl", "risingwave").out())
        .contains(
            """
            CREATE FUNCTION IF NOT EXISTS "plus_int"(INT, INT)
              RETURNS INT
              AS 'risingwave/plus_int' USING LINK 'http://127.0.0.1:8815'
              WITH (always_retry_on_network_error = true);
            """,
            "\"objects_inference\"(BYTEA)\n  RETURNS TABLE (\"object_name\" VARCHAR, ");
    assertThat(run("", "ddl", "risingwave", "--drop").out())
        .contains("DROP FUNCTION IF EXISTS \"plus_int\"(INT, INT);");
    assertFails(run("", "ddl", "risingwave", "--address", "ftp://x"), "--address looks like");
  }

  private static void assertFails(Outcome outcome, String... causes) {
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).hasLineCount(1).contains(causes);
  }

  private Outcome run(String settings, String... arguments) throws IOException {
    Path config =
        Files.writeString(folder.resolve("config.yaml"), "functions: " + folder + "\n" + settings);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out),
            new PrintWriter(err),
            Stream.concat(Stream.of(arguments), Stream.of("--config", config.toString()))
                .toArray(String[]::new));
    return new Outcome(status, out.toString(), err.toString());
  }
}
