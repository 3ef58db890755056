package io.infergate.models.engine;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.infergate.models.Fixtures;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Attention;
import io.infergate.models.graph.Graph;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Target;
import io.infergate.models.graph.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Weights' encodings, and the blocks' shortcuts against their plain forms. */
class ProgramTest {
  private static final Graph.Definition READ = (weights, unused) -> weights.tensor("w");
  private static final List<Row> NOTHING = List.of(Row.ofTokens(0));
  private static final List<Double> SCALE = List.of(0.01, 0.01, 0.01);
  private static final List<Double> SHIFT = List.of(-1.0, -1.0, -1.0);

  @TempDir Path folder;
  private final Random random = new Random(1);
  private final Map<String, List<Integer>> shapes = new LinkedHashMap<>();

  @ParameterizedTest
  @CsvSource({"F32, 0000c03f000000c0", "F16, 003e00c0", "BF16, c03f00c0"})
  void readsEachEncodingAtAnyAlignment(String type, String hex) throws IOException {
    for (int padding = 0; padding < 4; padding++) {
      Safetensors weights = store(oneTensor(type, "[2]", hex, padding));
      assertThat(run(READ, weights, Target.PLAIN, NOTHING).get(0)).containsExactly(1.5f, -2f);
      assertThat(weights.scalar("w")).isEqualTo(1.5f);
    }
    assertThat(store(oneTensor(type, "[1]", hex.substring(hex.length() / 2), 0)).scalar("w"))
        .isEqualTo(-2f);
  }

  @Test
  void aFileCutAtAnyByteIsRefused() {
    byte[] whole = oneTensor("F32", "[2]", "0000c03f000000c0", 0);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertFault(MODEL_UNAVAILABLE, () -> store(cut)).contains("model.safetensors is damaged");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "F32, [3], 0000c03f000000c0, do not fit its shape",
    "F32, [-2], 0000c03f000000c0, do not fit its shape",
    "I8, [2], 0102, has type I8",
    "F32, [1], ffffffff, give NaN",
    "F32, ], 0000c03f, not valid JSON"
  })
  void badWeightsAreNamed(String type, String shape, String hex, String message) {
    assertFault(
            MODEL_UNAVAILABLE,
            () -> run(READ, store(oneTensor(type, shape, hex, 0)), Target.PLAIN, NOTHING))
        .contains(message, "model.safetensors");
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "4, 8", "7, 5", "10, 3"})
  void wideConvolutionsAgreeOnEveryTargetAtAnySize(int width, int height) throws IOException {
    layer("widen", 256, 3, 1, 1);
    layer("filter", 16, 256, 3, 3);
    Stream.of("weight", "bias", "running_mean", "running_var")
        .forEach(name -> shapes.put("norm." + name, List.of(16)));
    assertTargetsAgree(
        (weights, pixels) -> {
          Tensor wide =
              weights.convolution("widen", 1).apply(pixels.toImage(SCALE, SHIFT), Activation.NONE);
          return weights.convolution("filter", "norm", 1).apply(wide, Activation.RELU);
        },
        images(2, width, height));
  }

  @ParameterizedTest
  @EnumSource
  void widePerceptronsAgreeOnEveryTargetInAnyBatch(Activation activation) throws IOException {
    layer("fc1", 3200, 3);
    layer("fc2", 3, 3200);
    for (int rows : List.of(1, 3, 4)) {
      assertTargetsAgree(
          (weights, pixels) -> {
            Tensor tokens = pixels.toImage(SCALE, SHIFT).toSequence().ofLength(6);
            return weights.feedForward(activation).addTo(tokens, tokens);
          },
          images(rows, 3, 2));
    }
  }

  @Test
  void attentionAgreesOnEveryTargetInABatch() throws IOException {
    layer("widen", 8, 3);
    Stream.of("q", "k", "v", "out").forEach(name -> layer("attention." + name + "_proj", 8, 8));
    assertTargetsAgree(
        (weights, pixels) -> {
          Tensor tokens = weights.linear("widen").apply(pixels.toImage(SCALE, SHIFT).toSequence());
          return weights.attention("attention", 2).addTo(tokens, tokens);
        },
        images(3, 5, 2));
  }

  @Test
  void poolingEqualsAttentionForOneQuery() throws IOException {
    layer("widen", 8, 3);
    Stream.of("q", "k", "v", "out").forEach(name -> layer("attention." + name + "_proj", 8, 8));
    Graph.Definition both =
        (weights, pixels) -> {
          Tensor tokens = weights.linear("widen").apply(pixels.toImage(SCALE, SHIFT).toSequence());
          Attention attention = weights.attention("attention", 2);
          return Tensor.concat(
              1,
              attention.pool(tokens.lastToken(), tokens),
              attention.addTo(tokens.zerosLike(), tokens).lastToken());
        };

    for (float[] row : run(both, randomWeights(), Target.PLAIN, images(3, 4, 2))) {
      assertThat(Arrays.copyOf(row, 8))
          .containsExactly(Arrays.copyOfRange(row, 8, 16), within(1e-5f));
    }
  }

  @Test
  void textsOfAnyLengthsAgreeOnEveryTarget() throws IOException {
    layer("words", 50, 8);
    Stream.of("q", "k", "v", "out").forEach(name -> layer("attention." + name + "_proj", 8, 8));
    Graph.Definition all =
        (weights, input) -> {
          Packing texts = Packing.of(input);
          Attention attention = weights.attention("attention", 2);
          Tensor tokens = weights.tensor("words.weight").lookUp(texts.ids());
          tokens = texts.attendBackwards(attention, tokens.plus(texts.attend(attention, tokens)));
          return Packing.unpack(
              Tensor.concat(2, texts.firsts(tokens), texts.lasts(tokens), texts.means(tokens)));
        };

    assertTargetsAgree(all, texts(3, 1, 9, 1, 4));
    assertTargetsAgree(all, texts(1));
  }

  @Test
  void fp16StaysCloseAndSaysSo() throws IOException {
    Graph.Definition network = encoderLayer();
    Safetensors weights = randomWeights();
    List<Row> rows = images(2, 6, 4);
    float[] exact = run(network, weights, Target.CUDA, rows).get(1);

    try (Program program = new Program(network, weights, Target.CUDA_FP16, Program.ON_CPU)) {
      assertThat(program.arithmetic()).hasToString("[fp16, fp32]");
      assertThat(program.run(rows, 0, 1).get(1))
          .containsExactly(exact, within(0.01f))
          .isNotEqualTo(exact);
    }
  }

  @Test
  void anOverflowOfFp16IsNamed() throws IOException {
    layer("widen", 128, 3);
    Safetensors weights = randomWeights();
    Graph.Definition large =
        (all, pixels) ->
            all.linear("widen").apply(pixels.toImage(SCALE, SHIFT).toSequence().times(1e6));
    List<Row> rows = images(1, 2, 2);

    assertThat(run(large, weights, Target.CUDA, rows)).hasSize(1);
    assertFault(MODEL_UNAVAILABLE, () -> run(large, weights, Target.CUDA_FP16, rows))
        .contains("overflow fp16", "precision: exact");
  }

  /**
   * PyTorch's device {@code meta} refuses to mix with the CPU, as CUDA does. It holds no numbers,
   * so a pass that keeps to it fails only at the very end. It lacks convolutions and attention.
   */
  @ParameterizedTest
  @EnumSource(names = {"CUDA", "CUDA_FP16"})
  void everyTensorIsOnTheChosenDevice(Target target) throws IOException {
    layer("fc1", 128, 3);
    layer("fc2", 128, 128);
    Graph.Definition network =
        (weights, pixels) -> {
          Tensor grid = pixels.toImage(SCALE, SHIFT);
          Tensor positions = grid.sinePositions(128, 10_000);
          return weights.feedForward(Activation.GELU).addTo(positions, grid.toSequence());
        };
    try (Program program = new Program(network, randomWeights(), target, List.of("cpu", "meta"))) {
      assertThat(program.run(images(1, 6, 4), 0, 1)).hasSize(1);
      assertThatThrownBy(() -> program.run(images(1, 6, 4), 1, 1))
          .hasMessageContaining("Cannot copy out of meta tensor");
      assertThat(program.lostDevice()).as("what cannot even add").contains("meta");
    }
  }

  @Test
  void aFailedPassAloneLosesNoDevice() throws IOException {
    layer("words", 2, 8);
    Graph.Definition lookUp = (weights, ids) -> weights.tensor("words.weight").lookUp(ids);
    try (Program program = new Program(lookUp, randomWeights(), Target.CUDA, Program.ON_CPU)) {
      assertThatThrownBy(() -> program.run(List.of(Row.ofTokens(2)), 0, 1))
          .hasMessageContaining("out of range");
      assertThat(program.lostDevice()).isEmpty();
    }
  }

  private Graph.Definition encoderLayer() {
    layer("widen", 128, 3);
    layer("norm", 128);
    Stream.of("q", "k", "v", "out").forEach(name -> layer("attention." + name + "_proj", 128, 128));
    return (weights, pixels) -> {
      Tensor grid = pixels.toImage(SCALE, SHIFT);
      Tensor tokens = weights.linear("widen").apply(grid.toSequence(), Activation.RELU);
      Tensor placed = tokens.plus(grid.sinePositions(128, 10_000));
      return weights.layerNorm(
          "norm", weights.attention("attention", 4).addTo(tokens, placed, placed, tokens), 1e-5);
    };
  }

  private List<Row> texts(int... lengths) {
    return Arrays.stream(lengths)
        .mapToObj(length -> Row.ofText(random.longs(length, 0, 50).toArray(), length))
        .toList();
  }

  private void assertTargetsAgree(Graph.Definition definition, List<Row> rows) throws IOException {
    Safetensors weights = randomWeights();
    List<float[]> expected = run(definition, weights, Target.PLAIN, rows);
    for (Target target : Fixtures.targets()) {
      List<float[]> actual = run(definition, weights, target, rows);
      for (int row = 0; row < rows.size(); row++) {
        assertThat(actual.get(row))
            .as(target.name())
            .containsExactly(expected.get(row), within(2e-4f));
      }
    }
  }

  private static List<float[]> run(
      Graph.Definition definition, Safetensors weights, Target target, List<Row> rows) {
    try (Program program = new Program(definition, weights, target, Program.ON_CPU)) {
      return program.run(rows, 0, 1);
    }
  }

  private List<Row> images(int count, int width, int height) {
    List<Row> rows =
        Stream.generate(() -> Row.ofPixels(width, height, new byte[width * height * 3]))
            .limit(count)
            .toList();
    rows.forEach(row -> random.nextBytes(row.bytes()));
    return rows;
  }

  private void layer(String name, Integer... shape) {
    shapes.put(name + ".weight", List.of(shape));
    shapes.put(name + ".bias", List.of(shape[0]));
  }

  private Safetensors randomWeights() throws IOException {
    ByteBuffer data = ByteBuffer.allocate(1 << 20).order(ByteOrder.LITTLE_ENDIAN);
    StringJoiner header = new StringJoiner(",", "{", "}");
    shapes.forEach(
        (name, shape) -> {
          int start = data.position();
          int count = shape.stream().reduce(1, (a, b) -> a * b);
          double spread = Math.sqrt((double) shape.get(0) / count);
          random
              .doubles(count, name.endsWith("var") ? 0.5 : -spread, spread)
              .forEach(value -> data.putFloat((float) value));
          header.add(entry(name, "F32", shape.toString(), start, data.position()));
        });
    return store(Fixtures.safetensors(header.toString(), data.array()));
  }

  private static byte[] oneTensor(String type, String shape, String hex, int padding) {
    String header = "{" + entry("w", type, shape, 0, hex.length() / 2) + "}" + " ".repeat(padding);
    return Fixtures.safetensors(header, HexFormat.of().parseHex(hex));
  }

  private static String entry(String name, String type, String shape, int start, int end) {
    return "'%s': {'dtype': '%s', 'shape': %s, 'data_offsets': [%s, %s]}"
        .formatted(name, type, shape, start, end);
  }

  private Safetensors store(byte[] file) throws IOException {
    Files.write(folder.resolve(Checkpoint.WEIGHTS), file);
    return Checkpoint.open(folder.toString(), null, Map.of()).weights();
  }
}
