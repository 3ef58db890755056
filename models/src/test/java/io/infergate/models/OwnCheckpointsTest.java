package io.infergate.models;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.Fixtures.await;
import static io.infergate.models.Fixtures.floats;
import static io.infergate.models.Fixtures.photo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.model.Classifier;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Embedder;
import io.infergate.api.model.Matcher;
import io.infergate.models.architecture.TracedSpec;
import io.infergate.models.architecture.TracedSpec.Task;
import io.infergate.models.engine.Gpu;
import io.infergate.models.graph.Target;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tiny random checkpoints and traced files against PyTorch, and what is refused in them. */
class OwnCheckpointsTest {
  private static final String MINE = "mine";
  private static final String TARGETS = "io.infergate.models.Fixtures#targets";
  private static final Path CHECKPOINTS = Fixtures.REFERENCE.resolve("checkpoints");
  private static final JsonNode EXPECTED = Fixtures.reference("checkpoints.json");
  private static final JsonNode TRACED = Fixtures.reference("traced.json");
  private static final List<Image> PHOTOS =
      EXPECTED.get("photos").valueStream().map(name -> photo(name.asText())).toList();
  private static final List<String> TEXTS =
      EXPECTED.get("texts").valueStream().map(JsonNode::asText).toList();
  private static final List<String> COLOURS = List.of("red", "lime", "blue");

  private final List<ModelHost> hosts = new ArrayList<>();
  @TempDir Path folder;

  @AfterEach
  void stop() {
    hosts.forEach(ModelHost::close);
  }

  @ParameterizedTest
  @MethodSource(TARGETS)
  void clipInFp16(Target target) {
    assertClipAgrees(target, 1e-4f);
  }

  @ParameterizedTest
  @MethodSource("io.infergate.models.Fixtures#fastTargets")
  void clipAndVitStayCloseWhenFast(Target target) {
    assertClipAgrees(target, 0.05f);
    assertLabelsAgree(open(CHECKPOINTS.resolve("vit"), target), EXPECTED.get("vit"), 0.05f);
  }

  @Test
  void theGpusFp16StaysClose() {
    Target target = Target.CUDA_FP16;
    assertClipAgrees(target, 0.01f);
    assertLabelsAgree(open(CHECKPOINTS.resolve("vit"), target), EXPECTED.get("vit"), 0.01f);
    assertLabelsAgree(open(CHECKPOINTS.resolve("resnet"), target), EXPECTED.get("resnet"), 0.01f);
  }

  @ParameterizedTest
  @MethodSource(TARGETS)
  void vitInShardsOfBf16(Target target) {
    assertThat(CHECKPOINTS.resolve("vit/model.safetensors")).doesNotExist();

    assertLabelsAgree(open(CHECKPOINTS.resolve("vit"), target), EXPECTED.get("vit"), 1e-4f);
  }

  @ParameterizedTest
  @MethodSource(TARGETS)
  void resNetWithBasicBlocksAndIndependentLabels(Target target) {
    assertLabelsAgree(open(CHECKPOINTS.resolve("resnet"), target), EXPECTED.get("resnet"), 1e-4f);
  }

  @ParameterizedTest
  @MethodSource(TARGETS)
  void distilBertPooledByItsFirstToken(Target target) {
    Embedder embedder = open(CHECKPOINTS.resolve("sentences"), target).embedder(MINE);

    assertAgree(
        TEXTS, embedder::embedSentence, Embedding::toArray, EXPECTED.get("sentences"), 1e-4f);
  }

  @Test
  void aStripTooThinToCropIsABadRow() throws IOException {
    ByteArrayOutputStream png = new ByteArrayOutputStream();
    ImageIO.write(new BufferedImage(9000, 1, BufferedImage.TYPE_INT_RGB), "png", png);
    Classifier classifier = open(CHECKPOINTS.resolve("resnet"), Target.PLAIN).classifier(MINE);

    assertFault(Fault.BAD_INPUT, () -> await(classifier.classify(Image.of(png.toByteArray()))))
        .contains("9000 x 1");
  }

  @Test
  void aDetectorTakesASmallerInput() {
    ModelSpec usual = Fixtures.defaultModels(Precision.EXACT).models().get("detector");
    ModelSpec small =
        new ModelSpec(usual.source(), usual.revision(), null, Precision.EXACT, false, 400, null);
    List<Detection> found =
        await(open(small, Target.PLAIN).detector(MINE).detect(photo("coffee.jpg"), 0.5));

    assertThat(unboxed(found.stream().map(Detection::confidenceScore)))
        .containsExactly(floats(EXPECTED.get("small_detections")), within(1e-3f));
    ModelSpec vit =
        new ModelSpec(
            CHECKPOINTS.resolve("vit").toString(), null, null, Precision.EXACT, false, 400, null);
    assertFault(MODEL_UNAVAILABLE, open(vit, Target.PLAIN)::pull).contains("input_size");
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "CUDA"})
  void tracedClassifierAndEmbedder(Target target) {
    assertLabelsAgree(
        traced("classifier.pt", Task.CLASSIFIER, COLOURS, target), TRACED.get("classifier"), 1e-4f);
    Matcher embedder = traced("embedder.pt", Task.EMBEDDER, List.of(), target).matcher(MINE);

    assertAgree(PHOTOS, embedder::embed, Embedding::toArray, TRACED.get("embedder"), 1e-4f);
    assertFault(MODEL_UNAVAILABLE, () -> await(embedder.embed("a cat")))
        .contains("not for matching");
  }

  @Test
  void tracedDetector() {
    ModelHost host = traced("detector.pt", Task.DETECTOR, COLOURS, Target.PLAIN);
    float[] rows = floats(TRACED.get("detector").get(0));
    int best = rows[0] > rows[6] ? 0 : 6;
    int width = host.pictures().inspect(PHOTOS.get(0)).width();

    List<Detection> found = await(host.detector(MINE).detect(PHOTOS.get(0), 0));

    assertThat(found).hasSize(2);
    assertThat(found.get(0).confidenceScore()).isCloseTo(rows[best], within(1e-4f));
    assertThat(found.get(0).objectName()).isEqualTo(COLOURS.get((int) rows[best + 1]));
    assertThat(found.get(0).xMax())
        .isCloseTo((rows[best + 2] + rows[best + 4] / 2) * width, within(0.1f));
  }

  @ParameterizedTest
  @CsvSource({
    "embedder.pt, the probabilities of its 3 labels",
    "../traced.json, as TorchScript",
    "acme/net, never downloaded"
  })
  void aTracedFileThatDoesNotFitIsNamed(String file, String reason) {
    Classifier classifier = traced(file, Task.CLASSIFIER, COLOURS, Target.PLAIN).classifier(MINE);

    assertFault(MODEL_UNAVAILABLE, () -> await(classifier.classify(PHOTOS.get(0))))
        .contains(file, reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          vit/config.json                  | {"qkv_bias": false}                          | qkv_bias
          vit/preprocessor_config.json     | {"image_processor_type": "BitImageProcessor"} | BitImageProcessor
          vit/preprocessor_config.json     | {"do_center_crop": true}                     | do_center_crop
          vit/model.safetensors.index.json | {"weight_map": {"w": "../other"}}            | no file of its own
          resnet/config.json               | {"downsample_in_first_stage": true}          | downsample_in_first_stage
          clip/preprocessor_config.json    | {"crop_size": 64}                            | size
          sentences/config.json            | {"model_type": "roberta"}                    | roberta
          sentences/config.json            | {"architectures": ["BertForQuestionAnswering"]} | QuestionAnswering
          sentences/config.json            | {"model_type": "bert", "position_embedding_type": "relative_key"} | relative_key
          sentences/1_Pooling/config.json  | {"pooling_mode": "max"}                      | pooling_mode
          sentences/modules.json           | [{"type": "sentence_transformers.models.Dense"}] | Dense
          """)
  void whatIsNotImplementedIsRefusedByName(String file, String change, String named)
      throws IOException {
    Path source = CHECKPOINTS.resolve(Path.of(file).getName(0));
    try (Stream<Path> files = Files.walk(source)) {
      for (Path each : files.toList()) {
        Files.copy(each, folder.resolve(CHECKPOINTS.relativize(each)));
      }
    }
    ObjectMapper json = new ObjectMapper();
    JsonNode changed = json.readTree(change);
    if (json.readTree(folder.resolve(file).toFile()) instanceof ObjectNode old) {
      changed = old.setAll((ObjectNode) changed);
    }
    Files.writeString(folder.resolve(file), changed.toString());
    ModelHost host = open(folder.resolve(source.getFileName()), Target.PLAIN);

    assertFault(MODEL_UNAVAILABLE, () -> host.load(List.of(MINE)).join()).contains(named);
  }

  private void assertClipAgrees(Target target, float tolerance) {
    Matcher clip = open(CHECKPOINTS.resolve("clip"), target).matcher(MINE);
    assertAgree(PHOTOS, clip::embed, Embedding::toArray, EXPECTED.at("/clip/images"), tolerance);
    assertAgree(TEXTS, clip::embed, Embedding::toArray, EXPECTED.at("/clip/texts"), tolerance);
    assertThat(clip.score(Embedding.of(0.6f, 0.8f), Embedding.of(1, 0))).isEqualTo(0.6f);
  }

  private static void assertLabelsAgree(ModelHost host, JsonNode expected, float tolerance) {
    assertAgree(
        PHOTOS,
        host.classifier(MINE)::classify,
        all -> unboxed(COLOURS.stream().map(all::score)),
        expected,
        tolerance);
  }

  private static <I, O> void assertAgree(
      List<I> inputs,
      Function<I, CompletionStage<O>> model,
      Function<O, float[]> numbers,
      JsonNode expected,
      float tolerance) {
    List<CompletionStage<O>> results = inputs.stream().map(model).toList();
    for (int index = 0; index < inputs.size(); index++) {
      assertThat(numbers.apply(await(results.get(index))))
          .as("input %s", index)
          .containsExactly(floats(expected.get(index)), within(tolerance));
    }
  }

  private static float[] unboxed(Stream<Float> numbers) {
    return floats(new ObjectMapper().valueToTree(numbers.toList()));
  }

  private ModelHost traced(String file, Task task, List<String> labels, Target target) {
    TracedSpec spec =
        new TracedSpec(
            task, 32, 24, false, List.of(0.4, 0.5, 0.6), List.of(0.2, 0.3, 0.4), labels, 6);
    String source = Fixtures.REFERENCE.resolve("traced").resolve(file).toString();
    return open(new ModelSpec(source, null, null, Precision.EXACT, false, null, spec), target);
  }

  private ModelHost open(Path checkpoint, Target target) {
    return open(new ModelSpec(checkpoint.toString(), null, null, Precision.EXACT, false), target);
  }

  /** CUDA's program gets two workers, each with a copy of the weights. */
  private ModelHost open(ModelSpec spec, Target target) {
    Gpu standIn = new Gpu("cpu", "stand-in", 16);
    Hardware hardware =
        target == Target.CUDA ? new StandInGpus(List.of(standIn, standIn)) : precision -> target;
    HostSettings.Disk disk = new HostSettings.Disk(folder.resolve("cache" + hosts.size()), 1 << 20);
    ModelHost host =
        new ModelHost(new HostSettings(Map.of(MINE, spec), 10, disk, System.getenv()), hardware);
    hosts.add(host);
    return host;
  }
}
