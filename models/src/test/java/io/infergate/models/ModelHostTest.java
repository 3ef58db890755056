package io.infergate.models;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.Fixtures.photo;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What users are told about checkpoints that cannot run. */
class ModelHostTest {
  @TempDir Path folder;
  private ModelHost host;

  @BeforeEach
  void start() {
    host = hostWithThreshold(0.25);
  }

  @AfterEach
  void stop() {
    host.close();
  }

  @Test
  void anUnknownNameListsTheKnownOnes() {
    assertFault(MODEL_UNAVAILABLE, () -> host.detector("other")).contains("'other'", "[mine]");
  }

  @Test
  void settingsNeedNoWeights() throws IOException {
    write("config.json", "{'model_type': 'siglip', 'vision_config': {'hidden_size': 1152}}");

    assertThat(host.dimensions("mine")).isEqualTo(1152);
    assertThat(host.matcher("mine").threshold()).isEqualTo(0.25);
    assertThat(host.statistics())
        .containsExactly(Map.entry("mine", new ModelStatistics(0, 0, 0, 0, 0, Duration.ZERO)));
  }

  @Test
  void withoutAConfiguredThresholdTheArchitecturesApplies() throws IOException {
    write("config.json", "{'model_type': 'siglip'}");
    host.close();
    host = hostWithThreshold(null);

    assertThat(host.matcher("mine").threshold()).isEqualTo(0.0005);
  }

  @Test
  void eachCallTriesAgainAndNamesTheFileAtFault() throws IOException {
    assertFault(MODEL_UNAVAILABLE, this::detect).contains("model 'mine'", "config.json is missing");
    write("config.json", "{");
    assertFault(MODEL_UNAVAILABLE, this::detect).contains("config.json is damaged");
    write("config.json", "{'model_type': 'detr'}");
    assertFault(MODEL_UNAVAILABLE, host::pull).contains("preprocessor_config.json is missing");
    write("preprocessor_config.json", "{'size': 800, 'max_size': 1333, 'resample': 1}");
    assertFault(MODEL_UNAVAILABLE, this::detect).contains("resample = 1", "not supported");
    write("preprocessor_config.json", "{'size': 800, 'max_size': 1333}");
    assertFault(MODEL_UNAVAILABLE, () -> host.preload().join())
        .contains("model.safetensors is missing");
    Files.write(folder.resolve("model.safetensors"), Fixtures.safetensors("{}", new byte[0]));
    assertFault(MODEL_UNAVAILABLE, this::detect).contains("has no tensor named");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {'model_type': 'yolos'}                                        | model_type = "yolos"
          {'model_type': 'detr', 'dilation': true}                       | dilation = true
          {'model_type': 'detr', 'backbone': 'convnext_tiny'}            | backbone = "convnext_tiny"
          {'model_type': 'detr', 'activation_function': 'mish'}          | activation_function = "mish"
          {'model_type': 'detr', 'd_model': 'wide'}                      | d_model = "wide"
          {'model_type': 'detr', 'architectures': ['DetrForSegmentation']} | DetrForSegmentation
          {'model_type': 'siglip', 'vision_config': {'num_channels': 1}} | vision_config.num_channels = 1
          {'model_type': 'siglip'}                                       | Siglip, is not for detecting
          """)
  void whatIsNotImplementedIsRefusedByName(String config, String named) throws IOException {
    write("config.json", config);

    assertFault(MODEL_UNAVAILABLE, this::detect).contains(named);
  }

  private ModelHost hostWithThreshold(Double threshold) {
    ModelSpec spec = new ModelSpec(folder.toString(), null, threshold, Precision.EXACT, true);
    return new ModelHost(new HostSettings(Map.of("mine", spec), 10, null, Map.of()));
  }

  private void detect() {
    host.detector("mine").detect(photo("cat.jpg"), 0.9).toCompletableFuture().join();
  }

  private void write(String name, String json) throws IOException {
    Files.writeString(folder.resolve(name), json.replace('\'', '"'));
  }
}
