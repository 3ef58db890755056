package io.infergate.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.sql.Session;
import io.infergate.gateway.sql.duckdb.Quote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From YAML to SQL, on the tiny checkpoints of the models' own tests. */
class OwnModelsTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  private static final Path REFERENCE = ROOT.resolve("models/src/test/resources/reference");
  private static final String PHOTOS =
      "CREATE TABLE photos AS SELECT filename, content AS img FROM read_blob("
          + Quote.text(ROOT + "/samples/photos/*.jpg")
          + ")";
  private static final String CLIP = "models: {matcher: {source: '@/checkpoints/clip'}}\n";

  @TempDir private Path folder;
  private Gateway gateway;
  private Session session;

  @AfterEach
  void close() {
    if (gateway != null) {
      session.close();
      gateway.close();
    }
  }

  @Test
  void aPublishedFunctionUsesItsOwnModelAlone() throws IOException {
    open(
        """
        models:
          colours: {source: '@/checkpoints/vit', publish: {colour: classify_image, share: label_score}}
          pairs: {source: '@/checkpoints/clip', publish: {cosine: match_score}}
          words: {source: '@/checkpoints/sentences', publish: {vector_of: sentence_embedding}}
          halves:
            source: '@/traced/detector.pt'
            publish: {halves: objects_inference}
            torchscript: {task: detector, width: 32, height: 24, labels: [left, right]}
        """);

    assertThat(
            rows(
                "SELECT count(*) FROM photos, colour(img, 1) c WHERE c.score = share(img, c.label)"))
        .containsExactly("5");
    assertThat(
            rows(
                "SELECT count(*) FROM photos, (VALUES ('a'), ('b')) v(t) WHERE abs(try_cosine(img, t)) < 1"))
        .containsExactly("10");
    assertThat(rows("SELECT len(vector_of('a cat'))")).containsExactly("16");
    assertThat(rows("SELECT count(*) FROM photos, halves(img, 0)")).containsExactly("10");
    assertThat(gateway.catalogue().functions())
        .extracting(SqlFunction::name)
        .contains("colour_url")
        .doesNotContain("cosine_image_embedding");
    assertThat(gateway.models().statistics().entrySet())
        .filteredOn(model -> model.getValue().batches() > 0)
        .extracting(Map.Entry::getKey)
        .containsExactly("colours", "halves", "pairs", "words");
  }

  @Test
  void theTextFunctionsHaveTheirColumns() throws IOException {
    open("");

    assertThat(
            rows(
                "SELECT entity, label, substring(t, start_offset + 1, end_offset - start_offset) FROM (VALUES ('🎉 Anna is in Paris'), (''), (NULL)) v(t), entities(t)"))
        .containsExactly("Anna PER Anna", "Paris LOC Paris");
    assertThat(rows("SELECT label, score > 0.9 FROM (SELECT classify_text('I loved it'))"))
        .containsExactly("POSITIVE true");
    assertThat(
            rows(
                "SELECT rerank('who wrote Emma', 'Jane Austen wrote Emma') > rerank('who wrote Emma', 'Soup is hot')"))
        .containsExactly("true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          publish: {f: clasify}                              | models.m.publish.f: 'clasify' is none of
          publish: {f: plus_int}                             | classify_image
          publish: {rerank: classify_text}                   | the name rerank is taken
          publish: {Bad-Name: rerank}                        | Bad-Name
          input_size: 3                                      | input_size must be from 32
          torchscript: {task: classifier, width: 8, height: 8} | needs labels
          """)
  void aMistakeStopsStartUp(String keys, String message) {
    assertThatThrownBy(() -> open("models: {m: {source: a/b, " + keys + "}}"))
        .hasMessageContaining(message);
  }

  @Test
  void bestMatchesEqualsOrderingEveryPair() throws IOException {
    String file = Quote.text(folder.resolve("titles.parquet").toString());
    open(CLIP + "candidates: {titles: {file: " + file + "}}");
    rows("COPY (SELECT range AS id, 'title ' || range % 600 AS text FROM range(1200)) TO " + file);

    assertThat(
            rows(
                "SELECT filename, m.id, m.text, m.score FROM photos, best_matches(img, 'titles', 3) m ORDER BY 1, 4 DESC, m.id::INT"))
        .hasSize(15)
        .isEqualTo(
            rows(
                "FROM (SELECT photos.filename, id, text, match_score(img, text) AS score FROM photos, "
                    + file
                    + ") QUALIFY row_number() OVER (PARTITION BY filename ORDER BY score DESC, id) <= 3 ORDER BY 1, 4 DESC, id"));
    assertThat(gateway.models().statistics().get("matcher").texts()).isEqualTo(600);
  }

  @Test
  void aSetIsAListOrAFileThatMayChange() throws IOException {
    Path file = folder.resolve("titles.csv");
    open(CLIP + "candidates: {pets: {texts: [cat, dog]}, titles: {file: '" + file + "'}}");
    String query =
        "SELECT DISTINCT m.id, m.text FROM photos, try_best_matches(img, '%s') m ORDER BY 1";

    assertThat(rows(query.formatted("pets"))).containsExactly("1 cat", "2 dog");
    assertThatThrownBy(() -> rows(query.formatted("pet")))
        .hasMessageContainingAll("'pet'", "[pets, titles]");
    assertThatThrownBy(() -> rows(query.formatted("titles"))).hasMessageContaining("titles.csv");
    Files.writeString(file, "id,title\n1,a cat\n");
    assertThatThrownBy(() -> rows(query.formatted("titles")))
        .hasMessageContaining("columns id and text");
    Files.writeString(file, "id,text\n007,\"a cat, asleep\"\n8,\n");
    assertThat(rows(query.formatted("titles"))).containsExactly("007 a cat, asleep");
    Files.writeString(file, "id,text\n9,a hat\n");
    assertThat(rows(query.formatted("titles"))).containsExactly("9 a hat");
    Files.writeString(file, "id,text\n");
    assertThat(rows(query.formatted("titles"))).isEmpty();
  }

  private void open(String yaml) throws IOException {
    Path config =
        Files.writeString(folder.resolve("config.yaml"), yaml.replace("@", REFERENCE.toString()));
    gateway = Gateway.builder().configFile(config).build();
    session = new Session(gateway.catalogue(), gateway.callPath(), null);
    rows(PHOTOS);
  }

  private List<String> rows(String sql) {
    List<String> lines = new ArrayList<>();
    session.run(
        sql,
        rows -> {
          while (rows.next()) {
            lines.add(
                IntStream.range(0, rows.columns().size())
                    .mapToObj(rows::text)
                    .collect(Collectors.joining(" ")));
          }
        });
    return lines;
  }
}
