package io.infergate.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Embedding;
import io.infergate.models.cache.DiskCache;
import io.infergate.models.engine.Gpu;
import io.infergate.models.graph.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A stored result is found only by what would compute the same. */
class DiskShelfTest {
  static final List<String> FILES =
      List.of(
          "config.json",
          "preprocessor_config.json",
          "tokenizer.json",
          "tokenizer_config.json",
          "model.safetensors");

  private static final Embedding STORED = Embedding.of(0.6f, -0.8f);

  @TempDir Path checkpoint;
  private DiskCache disk;

  @BeforeEach
  void store(@TempDir Path cache) throws IOException {
    for (String name : FILES) {
      Files.writeString(checkpoint.resolve(name), "{\"model_type\": \"siglip\"}");
    }
    disk = new DiskCache(cache, 1 << 20);
    shelf(Part.IMAGES, Precision.EXACT, Target.AVX512).put("cat", STORED);
    assertThat(shelf(Part.IMAGES, Precision.EXACT, Target.AVX512).get("cat")).isEqualTo(STORED);
  }

  @AfterEach
  void close() {
    disk.close();
  }

  @ParameterizedTest
  @FieldSource("FILES")
  void aChangeToAnyFileFindsNothing(String name) throws IOException {
    Files.writeString(checkpoint.resolve(name), " ", StandardOpenOption.APPEND);

    assertThat(shelf(Part.IMAGES, Precision.EXACT, Target.AVX512).get("cat")).isNull();
  }

  @Test
  void anotherInputPartPrecisionOrTargetFindsNothing() {
    assertThat(shelf(Part.IMAGES, Precision.EXACT, Target.AVX512).get("dog")).isNull();
    assertThat(shelf(Part.TEXTS, Precision.EXACT, Target.AVX512).get("cat")).isNull();
    assertThat(shelf(Part.IMAGES, Precision.FAST, Target.AVX512).get("cat")).isNull();
    assertThat(shelf(Part.IMAGES, Precision.EXACT, Target.AVX2).get("cat")).isNull();
  }

  @Test
  void aGpuFindsOnlyWhatItsModelComputedInItsArithmetic() {
    assertThat(onGpu("cuda:0", "L4", Precision.EXACT).get("cat")).isNull();

    onGpu("cuda:0", "L4", Precision.EXACT).put("cat", STORED);

    assertThat(onGpu("cuda:1", "L4", Precision.EXACT).get("cat")).isEqualTo(STORED);
    assertThat(onGpu("cuda:0", "T4", Precision.EXACT).get("cat")).isNull();
    assertThat(onGpu("cuda:0", "L4", Precision.FAST).get("cat")).isNull();
  }

  private DiskShelf<?, ?, Embedding> shelf(
      Part<?, ?, Embedding> part, Precision precision, Target target) {
    return shelf(part, precision, any -> target);
  }

  private DiskShelf<?, ?, Embedding> onGpu(String device, String model, Precision precision) {
    return shelf(Part.IMAGES, precision, new StandInGpus(List.of(new Gpu(device, model, 16))));
  }

  private DiskShelf<?, ?, Embedding> shelf(
      Part<?, ?, Embedding> part, Precision precision, Hardware hardware) {
    ModelSpec spec = new ModelSpec(checkpoint.toString(), null, null, precision, false);
    return new DiskShelf<>(disk, new ModelLoader("mine", spec, Map.of(), hardware), part);
  }
}
