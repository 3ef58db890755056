package io.infergate.models;

import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.Fixtures.await;
import static io.infergate.models.Fixtures.photo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Matcher;
import io.infergate.models.graph.Target;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The real checkpoints against transformers, on every target. */
@ParameterizedClass
@MethodSource("io.infergate.models.Fixtures#targets")
class ReferenceTest {
  private static final JsonNode EXPECTED = Fixtures.reference("models.json");
  private static final List<String> PHOTOS =
      EXPECTED.get("logits").propertyStream().map(photo -> photo.getKey()).toList();
  private static final List<String> TEXTS =
      EXPECTED.get("texts").valueStream().map(JsonNode::asText).toList();

  private static ModelHost host;

  @Parameter Target target;

  @BeforeParameterizedClassInvocation
  static void start(Target target) {
    host = new ModelHost(Fixtures.defaultModels(Precision.EXACT), precision -> target);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    host.close();
  }

  @Test
  void detectsWhatTransformersDetects() {
    Detector detector = host.detector("detector");
    double threshold = EXPECTED.get("threshold").asDouble();
    var results = PHOTOS.stream().map(name -> detector.detect(photo(name), threshold)).toList();

    for (int index = 0; index < PHOTOS.size(); index++) {
      List<Detection> found = await(results.get(index));
      JsonNode expected = EXPECTED.get("detections").get(PHOTOS.get(index));
      assertThat(found).as(PHOTOS.get(index)).hasSize(expected.size());
      for (int rank = 0; rank < found.size(); rank++) {
        assertAgrees(found.get(rank), expected.get(rank));
      }
    }
    assertThat(await(detector.detect(photo("astronaut.jpg"), 0.9)))
        .extracting(Detection::objectName)
        .containsExactly("person");
    assertThat(host.statistics().get("detector").images())
        .as("a new threshold needs no new pass")
        .isEqualTo(PHOTOS.size());
  }

  @Test
  void scoresEveryPairAsTransformersDoesInOnePassPerInput() {
    Matcher matcher = host.matcher("matcher");
    ModelStatistics before = host.statistics().get("matcher");
    var scores =
        PHOTOS.stream()
            .map(
                name ->
                    TEXTS.stream()
                        .map(
                            text ->
                                matcher
                                    .embed(photo(name))
                                    .thenCombine(matcher.embed(text), matcher::score))
                        .toList())
            .toList();

    for (int photo = 0; photo < PHOTOS.size(); photo++) {
      for (int text = 0; text < TEXTS.size(); text++) {
        double score = await(scores.get(photo).get(text));
        assertThat(Math.log(score / (1 - score)))
            .as("logit of %s and '%s'", PHOTOS.get(photo), TEXTS.get(text))
            .isCloseTo(
                EXPECTED.get("logits").get(PHOTOS.get(photo)).get(text).asDouble(), within(2e-3));
      }
    }
    ModelStatistics after = host.statistics().get("matcher");
    assertThat(after.images() - before.images()).isEqualTo(PHOTOS.size());
    assertThat(after.texts() - before.texts()).isEqualTo(TEXTS.size());
  }

  @Test
  void anInputGivesTheSameAloneAndAmongOthers() {
    Matcher matcher = host.matcher("matcher");
    Embedding alone = await(matcher.embed("a red bicycle"));
    // Trailing spaces make new cache keys of the same tokens.
    var crowd =
        List.of(1, 2, 3, 4, 5, 6, 7, 8).stream()
            .map(n -> matcher.embed((n % 2 == 0 ? "a red bicycle" : "soup") + " ".repeat(n)))
            .toList();

    crowd.forEach(Fixtures::await); // Or a late one would be counted in the next test.

    assertThat(alone.dimensions()).isEqualTo(host.dimensions("matcher"));
    assertThat(alone.dot(alone)).isCloseTo(1, within(1e-5f));
    for (int index = 1; index < crowd.size(); index += 2) {
      assertThat(await(crowd.get(index)).toArray()).containsExactly(alone.toArray(), within(1e-5f));
    }
  }

  @Test
  void aCorruptImageFailsAloneBesideAOnePixelImage() {
    Matcher matcher = host.matcher("matcher");
    var corrupt = matcher.embed(Image.of(Arrays.copyOf(photo("cat.jpg").bytes(), 9000)));
    var dot = matcher.embed(host.pictures().thumbnail(photo("cat.jpg"), 1));

    assertFault(Fault.BAD_INPUT, () -> await(corrupt)).contains("JPEG", "cut short");
    assertThat(await(dot).dimensions()).isEqualTo(768);
  }

  private static void assertAgrees(Detection found, JsonNode expected) {
    assertThat(found.objectName()).isEqualTo(expected.get("label").asText());
    assertThat(found.confidenceScore())
        .isCloseTo(expected.get("score").floatValue(), within(1e-3f));
    float[] box = {found.xMin(), found.yMin(), found.xMax(), found.yMax()};
    for (int side = 0; side < box.length; side++) {
      assertThat(box[side]).isCloseTo(expected.get("box").get(side).floatValue(), within(0.1f));
    }
  }
}
