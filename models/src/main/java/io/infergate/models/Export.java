package io.infergate.models;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.infergate.api.Image;
import io.infergate.models.architecture.Architecture;
import io.infergate.models.architecture.Architecture.Tagging;
import io.infergate.models.architecture.Network;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.engine.Program;
import io.infergate.models.engine.Row;
import io.infergate.models.graph.Graph;
import io.infergate.models.graph.Target;
import io.infergate.models.image.Scale;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Writes into a folder the programs that one model runs on a GPU, with sample inputs and the CPU's
 * outputs for them. {@code scripts/check_gpu.py} reads it.
 */
final class Export {
  private static final String QUERY = "what does the photo show?";
  private static final List<String> TEXTS =
      List.of(
          "a cat",
          "A cup of coffee on a saucer, with a spoon.",
          "Eileen Collins commanded the Space Shuttle Columbia for NASA in July 1999.",
          "The film is far too long, and not one of its jokes lands. ".repeat(10));

  /** One part's JSON file. Other files are named from its folder. */
  private record Manifest(
      String part,
      Map<String, String> programs,
      List<String> weights,
      BatchSize batch,
      List<Sample> samples) {}

  @SuppressWarnings("ArrayRecordComponent") // It is only written.
  private record Sample(String file, Row.Type type, List<Integer> shape, float[] expected) {}

  private final ModelLoader loader;
  private final Path folder;
  private final boolean randomWeights;

  Export(ModelLoader loader, Path folder, boolean randomWeights) {
    this.loader = loader;
    this.folder = folder;
    this.randomWeights = randomWeights;
  }

  void write(List<Image> photos) throws IOException {
    Checkpoint checkpoint = loader.ask(Architecture.class, any -> loader.checkpoint());
    Files.createDirectories(folder);
    copy(checkpoint.file(Checkpoint.CONFIG));
    for (Path file : randomWeights ? List.<Path>of() : checkpoint.weightFiles()) {
      copy(file);
    }
    write(Part.OBJECTS, () -> photos);
    write(Part.IMAGES, () -> photos);
    write(Part.IMAGE_LABELS, () -> photos);
    write(Part.TEXTS, () -> TEXTS);
    write(Part.SENTENCES, () -> TEXTS);
    write(Part.TEXT_LABELS, () -> TEXTS);
    write(Part.RELEVANCE, () -> TEXTS.stream().map(text -> List.of(QUERY, text)).toList());
    write(Part.TAGS, this::windows);
  }

  private <A extends Architecture, I, O> void write(Part<A, I, O> part, Supplier<List<I>> inputs)
      throws IOException {
    if (!loader.ask(Architecture.class, part::isUseOf)) {
      return;
    }
    Network<I, O> network =
        loader.ask(part.task(), model -> part.network().apply(model, Scale.FULL));
    Safetensors weights = loader.checkpoint().weights();
    Function<Target, Graph.Source> source =
        target -> Graph.trace(network.definition(), weights, target, randomWeights);
    String stem = part.name().replace(' ', '-');

    Map<String, String> programs = new TreeMap<>();
    for (Precision precision : Precision.values()) {
      String name = precision.name().toLowerCase(Locale.ROOT);
      byte[] archive = Program.archive(source.apply(Hardware.gpuTarget(precision)));
      programs.put(name, store(stem + "-" + name + ".pt", archive));
    }

    List<Sample> samples = new ArrayList<>();
    Target onCpu = Processor.detect().target(Precision.EXACT);
    try (Program program = new Program(source.apply(onCpu), weights, Program.ON_CPU)) {
      for (I input : inputs.get()) {
        Row row = network.preparation().apply(input).row();
        int cores = Runtime.getRuntime().availableProcessors();
        float[] expected = program.run(List.of(row), 0, cores).get(0);
        String file = store(stem + "-" + samples.size() + ".bin", row.bytes());
        samples.add(new Sample(file, row.type(), row.shape(), expected));
      }
    }

    List<String> files = weights.files().stream().map(Export::name).toList();
    Manifest manifest =
        new Manifest(part.name(), programs, files, BatchSize.onLargeGpu(network), samples);
    store(stem + ".part.json", new ObjectMapper().writeValueAsBytes(manifest));
  }

  private List<Row> windows() {
    return TEXTS.stream()
        .map(loader.ask(Tagging.class, Tagging::reader))
        .flatMap(passage -> passage.windows().stream())
        .toList();
  }

  private String store(String name, byte[] bytes) throws IOException {
    return name(Files.write(folder.resolve(name), bytes));
  }

  private void copy(Path file) throws IOException {
    Files.copy(file, folder.resolve(name(file)), REPLACE_EXISTING);
  }

  private static String name(Path file) {
    return file.getFileName().toString();
  }
}
