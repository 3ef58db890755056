package io.infergate.models;

import io.infergate.api.Image;
import io.infergate.models.engine.Row;
import io.infergate.models.schedule.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Times the bare forward pass, on inputs prepared beforehand with one worker on each core, and the
 * same inputs through decoding, queues and all. Run by {@code scripts/measure speed}.
 */
final class ForwardPassTimer {
  private static final int ROUNDS = 3;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final HostSettings settings;
  private final ExecutorService workers = Executors.newFixedThreadPool(CORES);

  private ForwardPassTimer(Precision precision) {
    settings =
        new HostSettings(Fixtures.defaultModels(precision).models(), 0, null, System.getenv());
  }

  /** Takes a folder of photos, {@code objects|images|texts}, a count, and {@code exact|fast}. */
  public static void main(String[] arguments) throws Exception {
    if (arguments.length != 4) {
      System.err.println(
          "usage: scripts/measure speed PHOTOS objects|images|texts COUNT exact|fast");
      System.exit(2);
    }
    ForwardPassTimer timer =
        new ForwardPassTimer(Precision.valueOf(arguments[3].toUpperCase(Locale.ROOT)));
    try (ModelHost host = new ModelHost(timer.settings)) {
      timer.run(host, Path.of(arguments[0]), arguments[1], Integer.parseInt(arguments[2]));
    } finally {
      timer.workers.shutdown();
    }
  }

  private void run(ModelHost host, Path folder, String part, int count) throws Exception {
    switch (part) {
      case "objects" ->
          time(
              "detector",
              Part.OBJECTS,
              photos(folder, count),
              photo -> host.detector("detector").detect(photo, 0.9));
      case "images" ->
          time("matcher", Part.IMAGES, photos(folder, count), host.matcher("matcher")::embed);
      case "texts" ->
          time(
              "matcher",
              Part.TEXTS,
              IntStream.range(0, count).mapToObj(n -> "a photo of " + n + " cats").toList(),
              host.matcher("matcher")::embed);
      default -> throw new IllegalArgumentException("no part is named " + part);
    }
  }

  private <I> void time(
      String model, Part<?, I, ?> part, List<I> inputs, Function<I, CompletionStage<?>> hosted)
      throws Exception {
    ModelSpec spec = settings.models().get(model);
    Pipeline<I, ?> pipeline =
        new ModelLoader(model, spec, settings.environment(), new DeviceChoice(settings.device()))
            .load(part);
    List<Row> rows = inputs.stream().map(input -> pipeline.prepare(input).row()).toList();
    List<Callable<Object>> batches = new ArrayList<>();
    for (int first = 0; first < rows.size(); first += pipeline.batchRows()) {
      List<Row> batch = rows.subList(first, Math.min(rows.size(), first + pipeline.batchRows()));
      batches.add(() -> pipeline.run(batch, 0, 1));
    }
    double[] bare = new double[1 + ROUNDS];
    double[] whole = new double[1 + ROUNDS];
    for (int round = 0; round <= ROUNDS; round++) {
      long start = System.nanoTime();
      for (Future<Object> batch : workers.invokeAll(batches)) {
        batch.get();
      }
      long middle = System.nanoTime();
      inputs.stream().map(hosted).toList().forEach(stage -> stage.toCompletableFuture().join());
      bare[round] = (middle - start) / 1e6 / inputs.size();
      whole[round] = (System.nanoTime() - middle) / 1e6 / inputs.size();
    }
    System.out.printf(
        Locale.ROOT,
        "%s, %s, %d cores: %.1f ms each bare, %.1f ms hosted, %.1f%% of the bare throughput%n",
        part.name(),
        spec.precision(),
        CORES,
        median(bare),
        median(whole),
        100 * median(bare) / median(whole));
  }

  /** Without the first round, which warms up. */
  private static double median(double[] rounds) {
    return Arrays.stream(rounds).skip(1).sorted().toArray()[ROUNDS / 2];
  }

  private static List<Image> photos(Path folder, int count) throws IOException {
    try (var files = Files.list(folder)) {
      return files.sorted().limit(count).map(Fixtures::image).toList();
    }
  }
}
