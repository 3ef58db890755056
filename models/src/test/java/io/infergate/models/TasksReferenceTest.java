package io.infergate.models;

import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.Fixtures.await;
import static io.infergate.models.Fixtures.floats;
import static io.infergate.models.Fixtures.photo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.model.Classification;
import io.infergate.api.model.Classifier;
import io.infergate.api.model.Embedder;
import io.infergate.api.model.Entity;
import io.infergate.api.model.Label;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The default classifiers and text models against transformers and sentence-transformers. */
@ParameterizedClass
@EnumSource(Precision.class)
class TasksReferenceTest {
  private static final JsonNode EXPECTED = Fixtures.reference("tasks.json");
  private static final List<String> TEXTS =
      EXPECTED.get("texts").valueStream().map(JsonNode::asText).toList();

  @TempDir static Path cache;
  private static ModelHost host;

  @Parameter Precision precision;

  @BeforeParameterizedClassInvocation
  static void start(Precision precision) {
    host = open(precision);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    host.close();
  }

  @Test
  void embedsSentences() {
    var results = TEXTS.stream().map(host.embedder("embedder")::embedSentence).toList();

    for (int index = 0; index < TEXTS.size(); index++) {
      Embedding found = await(results.get(index));
      float[] expected = floats(EXPECTED.get("embeddings").get(index));
      assertThat(found.dimensions()).isEqualTo(host.dimensions("embedder"));
      assertThat(Arrays.copyOf(found.toArray(), expected.length))
          .as(TEXTS.get(index))
          .containsExactly(expected, tolerance(0.02f));
    }
  }

  @Test
  void reranks() {
    for (JsonNode pair : EXPECTED.get("relevance")) {
      String query = TEXTS.get(pair.get("query").asInt());
      String text = TEXTS.get(pair.get("text").asInt());
      assertThat(await(host.reranker("reranker").relevance(query, text)))
          .as(pair.toString())
          .isCloseTo(pair.get("score").floatValue(), tolerance(0.5f));
    }
  }

  @Test
  void classifiesTexts() {
    var results = TEXTS.stream().map(host.classifier("text_classifier")::classify).toList();

    for (int index = 0; index < TEXTS.size(); index++) {
      assertAgrees(await(results.get(index)).top(1).get(0), EXPECTED.get("text_labels").get(index));
    }
  }

  @Test
  void findsEntitiesAtTheirCodePoints() {
    for (int index = 0; index < EXPECTED.get("entities").size(); index++) {
      assertAgree(
          await(host.tagger("tagger").entities(TEXTS.get(index))),
          EXPECTED.get("entities").get(index));
    }
    assertThat(await(host.tagger("tagger").entities("\ud83d 🎉 We met Ada Lovelace.")))
        .extracting(Entity::entity, Entity::startOffset, Entity::endOffset)
        .containsExactly(tuple("Ada Lovelace", 11, 23));
  }

  @Test
  void findsEachEntityOfALongTextOnce() {
    String text = EXPECTED.at("/speeches/text").asText();
    long before = host.statistics().get("tagger").texts();

    List<Entity> found = await(host.tagger("tagger").entities(text));

    assertThat(found.stream().map(entity -> entity.entity() + " ").collect(Collectors.joining()))
        .isEqualTo("Angela Merkel Nelson Mandela Margaret Thatcher ".repeat(30));
    if (precision
        == Precision.EXACT) { // The model is in doubt whether some surnames start a new name.
      assertAgree(found, EXPECTED.at("/speeches/entities"));
    }
    assertThat(host.statistics().get("tagger").texts() - before).as("windows").isEqualTo(3);
  }

  @Test
  void classifiesImages() {
    Classifier classifier = host.classifier("image_classifier");
    for (Map.Entry<String, JsonNode> photo : EXPECTED.get("image_labels").properties()) {
      Classification found = await(classifier.classify(photo(photo.getKey())));
      assertAgrees(found.top(1).get(0), photo.getValue().get(0));
      for (JsonNode label : photo.getValue()) {
        assertThat(found.score(label.get("label").asText()))
            .isCloseTo(label.get("score").floatValue(), tolerance(0.1f));
      }
    }
    Classification cat = await(classifier.classify(photo("cat.jpg")));
    assertThat(cat.score("tabby")).isEqualTo(cat.score("tabby, tabby cat"));
    assertThat(cat.top(5000)).hasSize(1000);
    assertFault(Fault.BAD_INPUT, () -> cat.score("Tabby")).contains("'tabby, tabby cat'");
    assertFault(Fault.BAD_INPUT, () -> cat.top(-1)).contains("top_k");
  }

  @Test
  void aTextGivesTheSameAloneAndAmongOthers() {
    Embedder embedder = host.embedder("embedder");
    float[] alone = await(embedder.embedSentence("a red bicycle")).toArray();
    ModelStatistics before = host.statistics().get("embedder");
    // Trailing spaces make new cache keys of the same tokens.
    var crowd =
        IntStream.range(1, 60)
            .mapToObj(
                n ->
                    embedder.embedSentence(
                        n % 2 == 1 ? "a red bicycle" + " ".repeat(n) : "soup ".repeat(n)))
            .toList();

    for (int index = 0; index < crowd.size(); index += 2) {
      assertThat(await(crowd.get(index)).toArray()).containsExactly(alone, within(1e-4f));
    }
    crowd.forEach(Fixtures::await);
    assertThat(host.statistics().get("embedder").batches() - before.batches())
        .isLessThan(crowd.size());
  }

  @Test
  void anotherHostAnswersFromTheDisk() {
    List<?> first = askEach(host);

    try (ModelHost second = open(precision)) {
      assertThat(askEach(second)).isEqualTo(first);
      assertThat(second.statistics().values())
          .extracting(ModelStatistics::batches)
          .containsOnly(0L);
    }
  }

  private static List<?> askEach(ModelHost models) {
    String text = TEXTS.get(3);
    return List.of(
        await(models.embedder("embedder").embedSentence(text)),
        await(models.reranker("reranker").relevance(TEXTS.get(2), text)),
        await(models.classifier("text_classifier").classify(text)).top(2),
        await(models.tagger("tagger").entities(text)),
        await(models.classifier("image_classifier").classify(photo("cat.jpg"))).top(3));
  }

  private static ModelHost open(Precision precision) {
    Map<String, ModelSpec> specs = new HashMap<>();
    EXPECTED
        .get("models")
        .forEachEntry(
            (name, pin) ->
                specs.put(
                    name,
                    new ModelSpec(
                        pin.get(0).asText(), pin.get(1).asText(), null, precision, false)));
    return new ModelHost(
        new HostSettings(specs, 100, new HostSettings.Disk(cache, 1 << 24), System.getenv()));
  }

  private void assertAgree(List<Entity> found, JsonNode expected) {
    assertThat(found)
        .extracting(Entity::label, Entity::startOffset, Entity::endOffset)
        .containsExactlyElementsOf(
            expected
                .valueStream()
                .map(each -> tuple(each.get(0).asText(), each.get(2).asInt(), each.get(3).asInt()))
                .toList());
    for (int rank = 0; rank < found.size(); rank++) {
      assertThat(found.get(rank).score())
          .isCloseTo(expected.get(rank).get(1).floatValue(), tolerance(0.1f));
    }
  }

  private void assertAgrees(Label found, JsonNode expected) {
    assertThat(found.label()).isEqualTo(expected.get("label").asText());
    assertThat(found.score()).isCloseTo(expected.get("score").floatValue(), tolerance(0.1f));
  }

  private Offset<Float> tolerance(float ifFast) {
    return within(precision == Precision.EXACT ? 1e-3f : ifFast);
  }
}
