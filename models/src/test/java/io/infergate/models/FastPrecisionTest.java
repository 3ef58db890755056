package io.infergate.models;

import static io.infergate.models.Fixtures.photo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Matcher;
import io.infergate.models.engine.Row;
import io.infergate.models.graph.Target;
import io.infergate.models.schedule.Pipeline;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The real checkpoints in reduced arithmetic: near transformers, and blind to their neighbours. */
@ParameterizedClass
@MethodSource("io.infergate.models.Fixtures#fastTargets")
class FastPrecisionTest {
  private static final JsonNode EXPECTED = Fixtures.reference("models.json");
  private static final HostSettings SETTINGS = Fixtures.defaultModels(Precision.FAST);
  private static final List<String> PHOTOS =
      EXPECTED.get("logits").propertyStream().map(Map.Entry::getKey).toList();
  private static final List<String> TEXTS =
      EXPECTED.get("texts").valueStream().map(JsonNode::asText).toList();

  @Parameter Target target;

  @Test
  void logitsAreNearTransformers() {
    double squares = 0;
    try (ModelHost host = new ModelHost(SETTINGS, precision -> target)) {
      Matcher matcher = host.matcher("matcher");
      for (String name : PHOTOS) {
        for (int text = 0; text < TEXTS.size(); text++) {
          double score =
              matcher
                  .embed(photo(name))
                  .thenCombine(matcher.embed(TEXTS.get(text)), matcher::score)
                  .toCompletableFuture()
                  .join();
          double error =
              Math.log(score / (1 - score)) - EXPECTED.get("logits").get(name).get(text).asDouble();
          assertThat(error).as("%s and '%s'", name, TEXTS.get(text)).isCloseTo(0, within(1.0));
          squares += error * error;
        }
      }
    }
    assertThat(Math.sqrt(squares / PHOTOS.size() / TEXTS.size()))
        .as("root mean square")
        .isLessThan(0.3);
  }

  @Test
  void theBestDetectionIsNearTransformers() {
    try (ModelHost host = new ModelHost(SETTINGS, precision -> target)) {
      Detection found =
          host.detector("detector")
              .detect(photo("astronaut.jpg"), 0.9)
              .toCompletableFuture()
              .join()
              .get(0);

      JsonNode expected = EXPECTED.get("detections").get("astronaut.jpg").get(0);
      assertThat(found.objectName()).isEqualTo(expected.get("label").asText());
      assertThat(found.confidenceScore())
          .isCloseTo(expected.get("score").floatValue(), within(0.01f));
      float[] box = {found.xMin(), found.yMin(), found.xMax(), found.yMax()};
      for (int side = 0; side < box.length; side++) {
        assertThat(box[side]).isCloseTo(expected.get("box").get(side).floatValue(), within(5f));
      }
    }
  }

  @Test
  void neitherNeighboursNorThreadsChangeAnEmbedding() {
    try (ModelLoader loader =
        new ModelLoader(
            "matcher",
            SETTINGS.models().get("matcher"),
            SETTINGS.environment(),
            precision -> target)) {
      assertIndependent(loader.load(Part.IMAGES), PHOTOS.stream().map(Fixtures::photo).toList());
      assertIndependent(loader.load(Part.TEXTS), TEXTS);
    }
  }

  private static <I> void assertIndependent(Pipeline<I, ?> pipeline, List<I> inputs) {
    List<Row> rows =
        inputs.stream()
            .limit(pipeline.batchRows())
            .map(input -> pipeline.prepare(input).row())
            .toList();
    float[] alone = pipeline.run(rows.subList(0, 1), 0, 1).get(0);
    assertThat(pipeline.run(rows, 0, 1).get(0)).containsExactly(alone, within(1e-6f));
    assertThat(pipeline.run(rows.subList(0, 1), 0, 2).get(0)).containsExactly(alone, within(1e-6f));
  }
}
