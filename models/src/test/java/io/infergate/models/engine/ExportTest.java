package io.infergate.models.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.pytorch.jni.IValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.infergate.models.Fixtures;
import io.infergate.models.HostSettings;
import io.infergate.models.ModelHost;
import io.infergate.models.ModelSpec;
import io.infergate.models.Precision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An export is run from its own files alone, as {@code scripts/check_gpu.py} runs it. */
class ExportTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itsProgramsGiveTheCpusAnswers(boolean randomWeights) throws IOException {
    String clip = Fixtures.REFERENCE.resolve("checkpoints/clip").toString();
    ModelSpec spec = new ModelSpec(clip, null, null, Precision.EXACT, false);
    try (ModelHost host =
        new ModelHost(new HostSettings(Map.of("clip", spec), 0, null, Map.of()))) {
      host.export(
          "clip",
          folder,
          List.of(Fixtures.photo("cat.jpg"), Fixtures.photo("rocket.jpg")),
          randomWeights);
    }

    assertThat(folder.resolve("config.json")).exists();
    assertThat(Files.exists(folder.resolve("model.safetensors"))).isEqualTo(!randomWeights);
    for (String part : List.of("image-embeddings", "text-embeddings")) {
      JsonNode manifest = JSON.readTree(folder.resolve(part + ".part.json").toFile());
      JsonNode sample = manifest.at("/samples/1");
      float[] expected = JSON.convertValue(sample.get("expected"), float[].class);

      assertThat(sample.get("expected")).isNotEqualTo(manifest.at("/samples/0/expected"));
      assertThat(run(manifest, "exact", sample)).containsExactly(expected, within(1e-4f));
      assertThat(run(manifest, "fast", sample)).containsExactly(expected, within(0.01f));
    }
  }

  private float[] run(JsonNode manifest, String precision, JsonNode sample) throws IOException {
    Row row =
        new Row(
            Row.Type.valueOf(sample.get("type").asText()),
            sample.get("shape").valueStream().map(JsonNode::asInt).toList(),
            Files.readAllBytes(file(sample.get("file"))));
    try (Script script = new Script(file(manifest.get("programs").get(precision)), "cpu");
        Call call = new Call(1)) {
      IValue weights = call.text(file(manifest.at("/weights/0")).toString());
      IValue constants = call.run(script, "prepare", weights);
      IValue output =
          call.run(script, "run", call.batch(List.of(row)), constants, call.text("cpu"));
      return call.tensor(output).toFloatArray();
    }
  }

  private Path file(JsonNode name) {
    return folder.resolve(name.asText());
  }
}
